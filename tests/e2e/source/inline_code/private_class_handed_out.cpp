//--- header
int f();
class S {
    struct I {
        int g() { return f(); }
    };

public:
    I i() { return {}; }
};

//--- source
int f() { return 1; }

//--- user
S().i().g();

//--- leaks
// f()
