//--- header
extern int v;
inline void g() { (void)v; }

//--- source
int v;

//--- user
g();

//--- leaks
