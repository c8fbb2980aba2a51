//--- header
struct B {
    B(int);
    B(char);
};
struct S : B {
    using B::B;
};
inline void g() { S s(1); }

//--- source
B::B(int) {}
B::B(char) {}

//--- user
g();

//--- leaks
// B::B(int)
