//--- header
struct S {
    LIB_API S();
    virtual int f();
    int g() { return S::f(); }
};

//--- source
S::S() {}
int S::f() { return 1; }

//--- user
S().g();

//--- leaks
// S::f()
