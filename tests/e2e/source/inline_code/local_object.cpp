//--- header
struct Guard {
    Guard();
    ~Guard();
};
inline void g() { Guard guard; }

//--- source
Guard::Guard() {}
Guard::~Guard() {}

//--- user
g();

//--- leaks
// Guard::Guard()
// Guard::~Guard()
