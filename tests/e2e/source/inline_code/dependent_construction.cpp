//--- header
struct S {
    S(int);
    S(int, int);
};
template <class T> void g(T t) { S s(t); }

//--- source
S::S(int) {}
S::S(int, int) {}

//--- user
g(1);

//--- leaks
// S::S(int)
