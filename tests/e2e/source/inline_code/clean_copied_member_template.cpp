//--- header
template <class T> struct V {
    template <class U> V(U) {}
};
template <class T> void g(T) { V<int> v(1); }

//--- source
void use() { g(1); }

//--- user
g(1);

//--- leaks
