//--- header
int f();
inline int g() {
    return [] { return f(); }();
}

//--- source
int f() { return 1; }

//--- user
g();

//--- leaks
// f()
