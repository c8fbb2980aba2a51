//--- header
struct S {
    ~S();
};
class LIB_API T {
    S make();
};

//--- source
S::~S() {}
S T::make() { return {}; }

//--- user
T();

//--- leaks
