//--- header
LIB_HIDDEN int f();
struct LIB_API S {
    LIB_HIDDEN int g();
};
#pragma GCC visibility push(hidden)
int h();
#pragma GCC visibility pop
//--- source
int f() { return 1; }
int S::g() { return 1; }
int h() { return 1; }
//--- user
S s;
//--- lacks
