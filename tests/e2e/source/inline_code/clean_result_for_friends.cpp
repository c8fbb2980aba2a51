//--- header
class S {
    ~S();
    friend S make();
};
LIB_API S make();

//--- source
S::~S() {}
S make() { return {}; }

//--- user

//--- leaks
