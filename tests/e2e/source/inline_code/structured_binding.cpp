//--- header
struct P {
    int a, b;
};
P f();
inline int g() {
    auto [a, b] = f();
    return a + b;
}

//--- source
P f() { return {}; }

//--- user
g();

//--- leaks
// f()
