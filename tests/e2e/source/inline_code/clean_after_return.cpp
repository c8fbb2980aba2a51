//--- header
int f();
inline int g() {
    if (sizeof(int) > 1) {
        return 0;
    }
    return f();
}

//--- source
int f() { return 1; }

//--- user
g();

//--- leaks
