//--- header
int f();
inline void g() {
    if constexpr (constexpr int n = 1; n == 2)
        f();
}

//--- source
int f() { return 1; }

//--- user
g();

//--- leaks
