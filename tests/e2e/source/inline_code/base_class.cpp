//--- header
struct Guard {
    Guard();
    Guard(int);
};
struct S : Guard {
    S() : Guard(1) {}
};

//--- source
Guard::Guard() {}
Guard::Guard(int) {}

//--- user
S();

//--- leaks
// Guard::Guard(int)
