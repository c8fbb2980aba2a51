//--- header
struct Guard {
    Guard();
    ~Guard();
};
inline void g() { std::make_unique<Guard>(); }

//--- source
Guard::Guard() {}
Guard::~Guard() {}

//--- user
g();

//--- leaks
// Guard::Guard()
// Guard::~Guard()
