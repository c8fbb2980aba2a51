//--- header
struct I {
    int operator*() { return 1; }
    void operator++();
    void operator++(int);
    bool operator!=(I);
};
struct R {
    I begin() { return {}; }
    I end() { return {}; }
};
inline void g(R r) {
    for (int n : r)
        (void)n;
}

//--- source
void I::operator++() {}
void I::operator++(int) {}
bool I::operator!=(I) { return 0; }

//--- user
g({});

//--- leaks
// I::operator!=(I)
// I::operator++()
