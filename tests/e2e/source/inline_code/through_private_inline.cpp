//--- header
class S {
    int f();
    int h() { return f(); }

public:
    int g() { return h(); }
};

//--- source
int S::f() { return 1; }

//--- user
S().g();

//--- leaks
// S::f()
