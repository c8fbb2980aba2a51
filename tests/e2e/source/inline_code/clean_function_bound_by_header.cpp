//--- header
int f();
LIB_API int h();
template <int (*F)()> struct W {
    int g() { return F(); }
};
template <auto F> struct Tag {
    int g() { return sizeof(F()); }
};
using A = W<h>;
using B = Tag<f>;
class S {
    using C = W<f>;
};

//--- source
int f() { return 1; }
int h() { return 1; }

//--- user
A().g();
B().g();
S();

//--- leaks
