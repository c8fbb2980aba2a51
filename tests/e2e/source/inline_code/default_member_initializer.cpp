//--- header
int f();
struct S {
    int n = f();
};

//--- source
int f() { return 1; }

//--- user
S().n;

//--- leaks
// f()
