//--- header
int f();
inline int g() {
    decltype(f()) n = sizeof(f()) + noexcept(f());
    std::unique_ptr<decltype(f())> p(new decltype(f()));
    return (decltype(f()))n;
}

//--- source
int f() { return 1; }

//--- user
g();

//--- leaks
