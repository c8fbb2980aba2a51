//--- header
int f();
struct S {
    template <class T> int g();
};
template <> inline int S::g<int>() { return f(); }

//--- source
int f() { return 1; }

//--- user
S().g<int>();

//--- leaks
// f()
