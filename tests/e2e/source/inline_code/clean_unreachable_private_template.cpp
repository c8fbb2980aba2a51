//--- header
int f();
class S {
    template <class T> int h() { return f(); }
};

//--- source
int f() { return 1; }

//--- user
S();

//--- leaks
