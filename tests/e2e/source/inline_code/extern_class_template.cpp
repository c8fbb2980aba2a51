//--- header
template <class T> struct B {
    int a() { return 1; }
    template <class U> void b(U) {}
};
extern template struct B<int>;
template <class T> void g(T, B<int> x) { x.b(x.a()); }

//--- source
template struct B<int>;
void use() { g(1, {}); }

//--- user
g(1, {});

//--- leaks
// B<int>::a()
