//--- header
template <class D> struct B {
    int a() { return static_cast<D *>(this)->f(); }
};
struct S : B<S> {
    LIB_API int f();
    int f() const;
};
struct Hides : B<Hides> {
    int f();
    int a() { return 1; }
};
class Private : B<Private> {
public:
    int f();
};

//--- source
int S::f() { return 1; }
int S::f() const { return 1; }
int Hides::f() { return 1; }
int Private::f() { return 1; }

//--- user
S().a();
Hides().a();
Private();

//--- leaks
