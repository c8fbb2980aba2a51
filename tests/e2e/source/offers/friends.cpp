//--- header
class S {
    friend int helper(S);
    friend bool operator==(S, S);
};
//--- source
int helper(S) { return 1; }
bool operator==(S, S) { return true; }
//--- user
bool user() { return S() == S(); }
//--- lacks
// operator==(S, S)
