//--- header
struct S {
    ~S();
};
inline S make() { return {}; }

//--- source
S::~S() {}

//--- user
make();

//--- leaks
// S::~S()
