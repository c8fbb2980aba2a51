//--- header
struct S {
    ~S();
};
} // leave the case's namespace
template <> struct std::default_delete<n_clean_result_with_specialized_deleter::S> {
    template <class P> void operator()(P *) {}
};
namespace n_clean_result_with_specialized_deleter {
LIB_API std::unique_ptr<S> get();

//--- source
S::~S() {}
std::unique_ptr<S> get() { return {}; }

//--- user
get();

//--- leaks
