//--- header
struct S {
    ~S();
};
LIB_API S &get();

//--- source
S::~S() {}
S &get() {
    static S s;
    return s;
}

//--- user
get();

//--- leaks
