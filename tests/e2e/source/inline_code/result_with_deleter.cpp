//--- header
struct D {
    void operator()(int *);
};
using H = std::unique_ptr<int, D>;
LIB_API H get();

//--- source
void D::operator()(int *) {}
H get() { return {}; }

//--- user
get();

//--- leaks
// D::operator()(int*)
