//--- header
int f();
class S {
    template <class T> int h(T) { return f(); }

public:
    template <class T> int g(T t) { return h(t); }
};

//--- source
int f() { return 1; }

//--- user
S().g(1);

//--- leaks
// f()
