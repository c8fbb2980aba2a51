//--- header
template <class T> struct S;
template <> struct S<int> { virtual int f() const; };
template <> struct S<char> { LIB_API virtual ~S(); };
inline void g() {
    S<int> a;
    S<char> b;
}

//--- source
int S<int>::f() const { return 1; }
S<char>::~S() {}

//--- user
g();

//--- leaks
// vtable for S<char>
// vtable for S<int>
