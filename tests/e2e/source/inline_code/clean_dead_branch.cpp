//--- header
int f();
inline int g() {
    if constexpr (sizeof(int) == 1)
        return f();
    return 0;
}

//--- source
int f() { return 1; }

//--- user
g();

//--- leaks
