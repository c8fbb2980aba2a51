//--- header
struct B {
    void *operator new(std::size_t);
};
struct S : B {};
inline S *g() { return new S; }

//--- source
void *B::operator new(std::size_t size) { return ::operator new(size); }

//--- user
g();

//--- leaks
// B::operator new(unsigned long)
