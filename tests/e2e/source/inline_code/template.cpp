//--- header
int f();
template <class T> int g(T) { return f(); }

//--- source
int f() { return 1; }

//--- user
g(1);

//--- leaks
// f()
