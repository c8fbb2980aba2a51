//--- header
struct S {
    S() {}
    LIB_API virtual int f();
};

//--- source
int S::f() { return 1; }

//--- user
S();

//--- leaks
// vtable for S
