//--- header
int f();
inline int v = f();

//--- source
int f() { return 1; }

//--- user
v;

//--- leaks
// f()
