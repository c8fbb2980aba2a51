//--- header
template <class T> T f(T t) { return t; }
template <class T> int g(T) { return f(1); }

//--- source
int use() { return f(1); }

//--- user
g(1);

//--- leaks
