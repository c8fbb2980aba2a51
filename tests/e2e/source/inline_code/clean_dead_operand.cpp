//--- header
int f();
inline int g() { return (sizeof(int) == 1 ? f() : 0) + (false && f()); }

//--- source
int f() { return 1; }

//--- user
g();

//--- leaks
