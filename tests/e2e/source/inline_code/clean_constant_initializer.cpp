//--- header
int f();
class S {
    static constexpr int c(int n) { return n ? n : f(); }

public:
    static int g() {
        constexpr int k = c(1);
        return k;
    }
};

//--- source
int f() { return 1; }

//--- user
S::g();

//--- leaks
