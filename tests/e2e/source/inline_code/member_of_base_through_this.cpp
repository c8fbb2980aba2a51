//--- header
struct B {
    int f();
};
template <class T> struct S : B {
    int g() { return this->f(); }
};

//--- source
int B::f() { return 1; }

//--- user
S<int>().g();

//--- leaks
// B::f()
