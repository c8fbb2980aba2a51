//--- header
struct S {
    virtual ~S();
};
inline void g(S *p) { delete p; }

//--- source
S::~S() {}

//--- user
g(nullptr);

//--- leaks
