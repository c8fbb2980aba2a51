//--- header
int f();
inline int g(int n) {
    switch (n) {
    case 0:;
        return n;
    default:
        return f();
    }
}

//--- source
int f() { return 1; }

//--- user
g(1);

//--- leaks
// f()
