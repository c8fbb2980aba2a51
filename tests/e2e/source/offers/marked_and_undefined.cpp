//--- header
LIB_API int f();
int hook();
struct LIB_API S {
    S() = default;
    S(const S &);
    S(int) = delete;
    int g();
    int later();
    static const int size = 1;
    static constexpr int limit = 2;
};
inline int S::later() { return 1; }
//--- source
//--- user
int hook() { return 1; }
int user() { return f() + S().g() + S().later() + S::size + S::limit; }
//--- lacks
// S::g()
// f()
