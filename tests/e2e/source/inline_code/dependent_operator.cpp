//--- header
struct S {};
void operator<<(S &, int);
template <class T> void g(T t) {
    S s;
    s << t;
}

//--- source
void operator<<(S &, int) {}

//--- user
g(1);

//--- leaks
// operator<<(S&, int)
