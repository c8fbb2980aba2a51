//--- header
int f();
int g(int = f());

//--- source
int f() { return 1; }
int g(int) { return 0; }

//--- user

//--- leaks
