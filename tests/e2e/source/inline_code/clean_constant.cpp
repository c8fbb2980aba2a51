//--- header
struct S {
    static const int k = 1;
    template <class T> static T g(T t) { return t + k; }
    static int h() { return k; }
};

//--- source
const int S::k;

//--- user
S::g(S::h());

//--- leaks
