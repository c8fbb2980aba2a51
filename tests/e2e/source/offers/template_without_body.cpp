//--- header
template <class T> T twice(T);
template <class T> T half(T t) { return t / 2; }
template <> char half<char>(char);
//--- source
template <class T> T twice(T t) { return 2 * t; }
template int twice<int>(int);
template int half<int>(int);
template <> char half<char>(char c) { return c; }
//--- user
int user() { return twice(1) + half(2) + half('a'); }
//--- lacks
// char half<char>(char)
// int twice<int>(int)
