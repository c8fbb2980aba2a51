//--- header
struct S {
    virtual int f();
};

//--- source
int S::f() { return 1; }

//--- user

//--- leaks
