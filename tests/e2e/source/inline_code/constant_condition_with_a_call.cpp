//--- header
int f();
inline void g() {
    if (f() && false)
        return;
}

//--- source
int f() { return 1; }

//--- user
g();

//--- leaks
// f()
