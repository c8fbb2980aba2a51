//--- header
struct Guard {
    Guard();
    ~Guard();
};
struct S {
    Guard guards[2];
};

//--- source
Guard::Guard() {}
Guard::~Guard() {}

//--- user
S();

//--- leaks
// Guard::Guard()
// Guard::~Guard()
