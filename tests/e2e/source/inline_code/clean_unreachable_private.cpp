//--- header
class S {
    int f();
    int h() { return f(); }
};

//--- source
int S::f() { return 1; }

//--- user
S();

//--- leaks
