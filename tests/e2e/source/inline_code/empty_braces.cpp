//--- header
struct S {
    S();
};
inline void g() { S all[2] = {}; }

//--- source
S::S() {}

//--- user
g();

//--- leaks
// S::S()
