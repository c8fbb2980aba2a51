//--- header
struct D {
    LIB_API void operator()(int *);
};
LIB_API std::unique_ptr<int, D> get();

//--- source
void D::operator()(int *) {}
std::unique_ptr<int, D> get() { return {}; }

//--- user
get();

//--- leaks
