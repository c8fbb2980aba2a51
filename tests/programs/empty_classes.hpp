struct Tag {};
struct Less : Tag { bool operator()(int, int) const; };
struct Flag { union { bool on; }; };
struct Enlists { Enlists() { __builtin_puts("again"); } };
template <class T> struct Box {};
template <class T> struct Heir : T {};
struct Holder { static inline Less less; };
inline Tag tag;
inline Box<int> box;
inline auto twice = [](int n) { return 2 * n; };
inline bool plain;
inline Flag flag;
inline Heir<Flag> heir;
inline Enlists enlists;
static void *all[] __attribute__((used)) = {
    &tag, &box, &twice, &Holder::less, &plain, &flag, &heir, &enlists};
