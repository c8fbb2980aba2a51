//--- header
class S {
public:
    LIB_API static S *make();
    virtual int get();

private:
    S();
};
//--- source
S::S() {}
S *S::make() { return new S; }
int S::get() { return 1; }
//--- user
int user() { return S::make()->get(); }
//--- lacks
