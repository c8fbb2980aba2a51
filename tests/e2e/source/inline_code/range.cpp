//--- header
struct R {
    int *begin();
    int *end();
    const int *end() const;
};
inline void g(R r) {
    for (int n : r)
        (void)n;
}

//--- source
int *R::begin() { return 0; }
int *R::end() { return 0; }
const int *R::end() const { return 0; }

//--- user
g({});

//--- leaks
// R::begin()
// R::end()
