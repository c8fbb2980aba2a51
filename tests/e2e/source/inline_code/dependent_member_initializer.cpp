//--- header
struct B {
    B(int);
    B(const char *);
};
template <class T> struct S {
    B b;
    S(T) : b(1L) {}
};

//--- source
B::B(int) {}
B::B(const char *) {}

//--- user
S<int>(1);

//--- leaks
// B::B(int)
