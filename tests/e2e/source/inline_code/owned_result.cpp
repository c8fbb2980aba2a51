//--- header
struct S {
    ~S();
};
LIB_API std::unique_ptr<S> get();

//--- source
S::~S() {}
std::unique_ptr<S> get() { return {}; }

//--- user
get();

//--- leaks
// S::~S()
