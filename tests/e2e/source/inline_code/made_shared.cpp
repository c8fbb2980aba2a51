//--- header
struct S {
    ~S();
};
inline void g() { std::make_shared<S>(); }

//--- source
S::~S() {}

//--- user
g();

//--- leaks
// S::~S()
