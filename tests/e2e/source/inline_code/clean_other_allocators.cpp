//--- header
struct S {
    void *operator new(std::size_t);
    void operator delete(void *);
};
inline void g() {
    delete[] new S[2];
    ::delete ::new S;
}

//--- source
void *S::operator new(std::size_t n) { return ::operator new(n); }
void S::operator delete(void *) {}

//--- user
g();

//--- leaks
