//--- header
template <class T> struct V {
    struct I {
        void a();
    };
};
template <class T> void V<T>::I::a() {}
template <class T> void g(T) { V<int>::I().a(); }

//--- source
void use() { g(1); }

//--- user
g(1);

//--- leaks
