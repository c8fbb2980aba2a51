//--- header
template <class T> struct S {
    T get();
    template <class U> U as() { return U(); }
};
template <class T> T S<T>::get() { return T(); }
extern template struct S<int>;
//--- source
template struct S<int>;
long inside() { return S<long>().get() + S<int>().as<long>(); }
//--- user
long user() { return S<int>().get() + S<long>().get() + S<int>().as<long>(); }
//--- lacks
// S<int>::get()
