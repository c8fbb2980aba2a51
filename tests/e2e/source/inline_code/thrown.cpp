//--- header
struct S {
    LIB_API S();
    LIB_API virtual ~S();
};
inline void g() { throw S(); }

//--- source
S::S() {}
S::~S() {}

//--- user
g();

//--- leaks
// typeinfo for S
