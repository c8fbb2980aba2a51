//--- header
struct M {
    M();
};
template <class T> struct W { T t; };
struct S {
    W<M> w;
};

//--- source
M::M() {}

//--- user
S s;

//--- leaks
// M::M()
