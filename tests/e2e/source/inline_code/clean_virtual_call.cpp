//--- header
struct S {
    LIB_API S();
    virtual int f();
    int g() { return f(); }
};

//--- source
S::S() {}
int S::f() { return 1; }

//--- user
S().g();

//--- leaks
