//--- header
int f();
inline auto g() { return &f; }

//--- source
int f() { return 1; }

//--- user
g();

//--- leaks
// f()
