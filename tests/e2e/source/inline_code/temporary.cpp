//--- header
struct Guard {
    ~Guard();
};
LIB_API Guard make();
inline void g() { make(); }

//--- source
Guard::~Guard() {}
Guard make() { return {}; }

//--- user
g();

//--- leaks
// Guard::~Guard()
