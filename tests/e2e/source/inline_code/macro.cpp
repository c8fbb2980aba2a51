//--- header
int f();
#define CALL f()
inline int g() { return CALL; }

//--- source
int f() { return 1; }

//--- user
g();

//--- leaks
// f()
