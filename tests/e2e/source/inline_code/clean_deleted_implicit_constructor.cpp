//--- header
struct B {
    LIB_API B(int);
    LIB_API virtual ~B();
    virtual int f();
};
struct S : B {};

//--- source
B::B(int) {}
B::~B() {}
int B::f() { return 1; }

//--- user

//--- leaks
