//--- header
struct LIB_API S {
    virtual ~S();
    virtual int get() = 0;
};
//--- source
S::~S() {}
//--- user
struct User : S {
    int get() override { return 1; }
} user;
//--- lacks
