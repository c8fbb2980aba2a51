//--- header
int f();
int h();
template <int (*F)()> struct W {
    static int g() { return F(); }
};
using A = W<f>;
struct S : W<&h> {};

//--- source
int f() { return 1; }
int h() { return 1; }

//--- user
A::g();
S::g();

//--- leaks
// f()
// h()
