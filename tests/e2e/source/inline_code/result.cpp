//--- header
struct S {
    ~S();
};
LIB_API S make();

//--- source
S::~S() {}
S make() { return {}; }

//--- user
make();

//--- leaks
// S::~S()
