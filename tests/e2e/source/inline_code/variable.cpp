//--- header
extern int v;
inline int g() { return v; }

//--- source
int v;

//--- user
g();

//--- leaks
// v
