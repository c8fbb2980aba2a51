//--- header
struct B {
    B(int);
};
template <class T> struct S : B {
    S(T t) : B(t) {}
};

//--- source
B::B(int) {}

//--- user
S<int>(1);

//--- leaks
// B::B(int)
