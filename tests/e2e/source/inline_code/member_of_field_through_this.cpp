//--- header
struct I {
    int f();
};
template <class T> struct S {
    I *i;
    int g() { return this->i->f(); }
};

//--- source
int I::f() { return 1; }

//--- user
S<int>().g();

//--- leaks
// I::f()
