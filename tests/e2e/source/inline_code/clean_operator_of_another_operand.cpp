//--- header
struct Log {};
struct S {};
void operator<<(Log &, const S &);
LIB_API void operator<<(Log &, int);
void operator<<(std::ostream &, S);
template <class T> void g(T t) {
    Log log;
    log << t;
}
template <class T> void h(std::ostream &out, T t) { out << t; }

//--- source
void operator<<(Log &, const S &) {}
void operator<<(Log &, int) {}
void operator<<(std::ostream &, S) {}

//--- user
g(1);

//--- leaks
