//--- header
struct S {
    ~S();
};
struct V {
    virtual ~V();
};
LIB_API std::shared_ptr<S> a();
LIB_API std::unique_ptr<V> b();

//--- source
S::~S() {}
V::~V() {}
std::shared_ptr<S> a() { return {}; }
std::unique_ptr<V> b() { return {}; }

//--- user
a();
b();

//--- leaks
