//--- header
int f();
inline void g() {
    while (false)
        f();
}

//--- source
int f() { return 1; }

//--- user
g();

//--- leaks
