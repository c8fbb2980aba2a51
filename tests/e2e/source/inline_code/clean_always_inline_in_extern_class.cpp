//--- header
template <class T> struct B {
    [[gnu::always_inline]] static void a() {}
};
extern template struct B<int>;
inline void g() { B<int>::a(); }

//--- source
template struct B<int>;

//--- user
g();

//--- leaks
