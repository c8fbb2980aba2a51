//--- header
struct S {
    static const int k = 1;
    static const int &g() { return k; }
};

//--- source
const int S::k;

//--- user
volatile int n = S::g();

//--- leaks
// S::k
