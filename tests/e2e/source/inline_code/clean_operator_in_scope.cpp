//--- header
struct S {};
int operator+(S, S);
template <class T> T g(T t) { return t + t; }

//--- source
int operator+(S, S) { return 0; }

//--- user
g(1);

//--- leaks
