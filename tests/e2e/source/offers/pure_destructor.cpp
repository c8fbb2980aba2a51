//--- header
struct S {
    virtual ~S() = 0;
};
//--- source
S::~S() {}
//--- user
struct User : S {
} user;
//--- lacks
// S::~S()
