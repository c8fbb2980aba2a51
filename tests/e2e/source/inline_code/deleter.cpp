//--- header
struct D {
    void operator()(int *);
};
struct S {
    std::unique_ptr<int, D> p;
};

//--- source
void D::operator()(int *) {}

//--- user
S();

//--- leaks
// D::operator()(int*)
