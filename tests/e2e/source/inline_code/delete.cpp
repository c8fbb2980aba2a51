//--- header
struct Guard {
    ~Guard();
};
inline void g(Guard *p) { delete p; }

//--- source
Guard::~Guard() {}

//--- user
g(nullptr);

//--- leaks
// Guard::~Guard()
