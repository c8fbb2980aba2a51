//--- header
struct S {
    void operator<<(int);
    void operator>>(int);
};
template <class T> void g(T t) {
    S s;
    s << t;
}

//--- source
void S::operator<<(int) {}
void S::operator>>(int) {}

//--- user
g(1);

//--- leaks
// S::operator<<(int)
