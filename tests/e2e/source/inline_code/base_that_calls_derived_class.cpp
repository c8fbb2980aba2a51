//--- header
template <class, class D> struct B {
    int a() { return static_cast<D *>(this)->f(); }
    int b() const { return self().g(); }

private:
    D &self() { return static_cast<D &>(*this); }
    const D &self() const { return static_cast<const D &>(*this); }
};
struct S : B<int, S> {
    int f();
    int g() const;
    int h();
};

//--- source
int S::f() { return 1; }
int S::g() const { return 1; }
int S::h() { return 1; }

//--- user
S().a();
S().b();

//--- leaks
// S::f()
// S::g() const
