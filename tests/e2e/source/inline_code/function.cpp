//--- header
int f();
inline int g() { return f(); }

//--- source
int f() { return 1; }

//--- user
g();

//--- leaks
// f()
