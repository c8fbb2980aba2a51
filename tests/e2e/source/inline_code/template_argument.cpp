//--- header
int f();
template <int (*F)()> int h() { return F(); }
inline int g() { return h<f>(); }

//--- source
int f() { return 1; }

//--- user
g();

//--- leaks
// f()
