//--- header
template <class T> T copied(T t) { return t; }
struct S {
    int n = copied(1);
};
inline auto g() {
    return [](auto) { return copied('c'); };
}

//--- source
int use() { return S().n + g()(1); }

//--- user
S s;
g()(1);

//--- leaks
