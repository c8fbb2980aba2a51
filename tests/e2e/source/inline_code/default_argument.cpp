//--- header
int f();
LIB_API int g(int = f());

//--- source
int f() { return 1; }
int g(int) { return 0; }

//--- user
g();

//--- leaks
// f()
