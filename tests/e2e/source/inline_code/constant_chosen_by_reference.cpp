//--- header
struct S {
    static const int j = 1, k = 2;
};
inline const int &g(const int &n) { return n ? (n > 1 ? n : S::k) : (S::j); }

//--- source
const int S::j, S::k;

//--- user
volatile int n = g(1);

//--- leaks
// S::j
// S::k
