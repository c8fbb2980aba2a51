//--- header
template <class D> struct B {
    int a() { return D::on ? static_cast<D *>(this)->f() : 0; }
};
struct S : B<S> {
    static const bool on = false;
    int f();
};

//--- source
int S::f() { return 1; }

//--- user
S().a();

//--- leaks
