//--- header
class S {
    S(int);

public:
    template <class... A> static S make(A... a) { return S(a...); }
};

//--- source
S::S(int) {}

//--- user
S::make(1);

//--- leaks
// S::S(int)
