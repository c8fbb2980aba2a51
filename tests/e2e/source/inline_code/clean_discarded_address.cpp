//--- header
int f();
inline void g() { (void)&f; }

//--- source
int f() { return 1; }

//--- user
g();

//--- leaks
