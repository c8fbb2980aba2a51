//--- header
class S {
    S();
    int f();

public:
    virtual ~S() {}
    virtual int g() { return f(); }
    virtual void key();
    LIB_API static S *make();
};

//--- source
S::S() {}
int S::f() { return 1; }
void S::key() {}
S *S::make() { return new S; }

//--- user
S *s = S::make();
s->g();
delete s;

//--- leaks
