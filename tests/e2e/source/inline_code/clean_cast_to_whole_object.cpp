//--- header
struct S {
    virtual ~S();
};
inline void *g(S *p) { return dynamic_cast<void *>(p); }

//--- source
S::~S() {}

//--- user
g(nullptr);

//--- leaks
