//--- header
struct S {
    ~S();
};
inline void g(std::shared_ptr<S> p) { auto q = p; }

//--- source
S::~S() {}

//--- user
g(nullptr);

//--- leaks
