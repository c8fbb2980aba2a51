//--- header
struct S {
    ~S();
};
S make();

//--- source
S::~S() {}
S make() { return {}; }

//--- user

//--- leaks
