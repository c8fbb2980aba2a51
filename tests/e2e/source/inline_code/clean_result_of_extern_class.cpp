//--- header
struct S {
    ~S();
};
template <class T> struct B {
    ~B();
    S s;
};
extern template struct LIB_API B<int>;
LIB_API B<int> get();

//--- source
S::~S() {}
template <class T> B<T>::~B() {}
template struct B<int>;
B<int> get() { return {}; }

//--- user
get();

//--- leaks
