//--- header
struct Y {};
void f(Y);
void f(int);
LIB_API void f(void *);
template <class T> struct W {
    int *p;
    void g() { f(this->p); }
};
template <class T> void f(W<T>) {}
template <class T> void g(W<T> w, T *p) { f(w), f(p); }

//--- source
void f(Y) {}
void f(int) {}
void f(void *) {}

//--- user
W<int> w;
w.g();
g(w, w.p);

//--- leaks
