//--- header
class S {
    int f();

public:
    virtual int g() { return f(); }
};

//--- source
int S::f() { return 1; }

//--- user
S().g();

//--- leaks
// S::f()
