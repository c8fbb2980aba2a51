//--- header
template <class T> T f(T t) { return t; }
extern template int f(int);
inline int g() { return f(1); }

//--- source
template int f(int);

//--- user
g();

//--- leaks
// int f<int>(int)
