//--- header
struct S {
    LIB_API S();
    LIB_API virtual ~S();
};
//--- source
S::S() {}
S::~S() {}
//--- user
struct User : S {
} user;
//--- lacks
// typeinfo for S
