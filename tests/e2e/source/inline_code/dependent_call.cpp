//--- header
int f(int);
int f(int, int);
template <class T> int g(T t) { return f(t); }

//--- source
int f(int) { return 1; }
int f(int, int) { return 2; }

//--- user
g(1);

//--- leaks
// f(int)
