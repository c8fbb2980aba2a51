//--- header
struct S final {
    virtual ~S();
};
inline void g(S *p) { delete p; }

//--- source
S::~S() {}

//--- user
g(nullptr);

//--- leaks
// S::~S()
