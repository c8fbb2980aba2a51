//--- header
struct Name {
    Name() {}
    Name(const Name &);
};
struct S {
    Name name;
};
inline S g(const S &s) { return s; }

//--- source
Name::Name(const Name &) {}

//--- user
g(S());

//--- leaks
// Name::Name(Name const&)
