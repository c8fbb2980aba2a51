//--- header
int f();
template <class T> struct Box { int get(); };
template <class T> int Box<T>::get() { return f(); }

//--- source
int f() { return 1; }

//--- user
Box<int>().get();

//--- leaks
// f()
