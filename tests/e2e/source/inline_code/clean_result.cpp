//--- header
struct S {
    LIB_API ~S();
};
LIB_API S make();

//--- source
S::~S() {}
S make() { return {}; }

//--- user
make();

//--- leaks
