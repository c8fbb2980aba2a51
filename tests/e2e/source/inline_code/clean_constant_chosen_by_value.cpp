//--- header
struct S {
    static const int j = 1, k = 2;
};
inline int h(int n) { return n ? S::j : (S::k); }
inline int g(int n) {
    const int &r = n ? 0 : S::k;
    return h(n ? S::j : S::k) + r;
}
template <class T> T t(T n, bool b) { return b ? S::j : n ? n : (S::k); }

//--- source
const int S::j, S::k;

//--- user
g(t(1, true));

//--- leaks
