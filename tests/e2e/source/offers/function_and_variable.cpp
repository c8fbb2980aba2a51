//--- header
LIB_API int f();
int f(int);
extern int count;
//--- source
int f() { return 1; }
int f(int) { return 1; }
int count;
//--- user
int user() { return f() + f(1) + count; }
//--- lacks
// count
// f(int)
