//--- header
namespace detail {
int f();
}
namespace internal {
int f();
}
namespace impl {
int f();
}
namespace base_internal {
int f();
}
namespace detailed {
int f();
}
//--- source
int detail::f() { return 1; }
int internal::f() { return 1; }
int impl::f() { return 1; }
int base_internal::f() { return 1; }
int detailed::f() { return 1; }
//--- user
int user() { return detailed::f(); }
//--- lacks
// detailed::f()
