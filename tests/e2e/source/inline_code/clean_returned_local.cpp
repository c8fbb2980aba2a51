//--- header
struct S {
    S() {}
    S(const S &);
};
inline S g() {
    S s;
    return s;
}

//--- source
S::S(const S &) {}

//--- user
g();

//--- leaks
