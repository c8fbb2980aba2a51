// One of each kind of name, for cxx_name_test.c. It includes nothing, so any target can compile it.
namespace std {
template <class T> struct holder { static int count; int get() const; };
template <class T> int holder<T>::count;
template <class T> int holder<T>::get() const { return count; }
template struct holder<int>;
int flag;
}
namespace __detail { int secret; }

int seed();

namespace ns {
struct Left { virtual ~Left(); };
struct Right { virtual void draw(); virtual Right *clone(); };
struct Shape : Left, Right {
    ~Shape() override;
    void draw() override;
    Shape *clone() override;
    bool operator<(const Shape &) const;
    operator std::holder<int>() const;
    template <class T> operator T *() const { return nullptr; }
    static void *operator new(decltype(sizeof 0));
};
Shape::~Shape() {}
void Shape::draw() {}
Shape *Shape::clone() { return this; }
bool Shape::operator<(const Shape &) const { return false; }
Shape::operator std::holder<int>() const { return {}; }
template Shape::operator int *() const;
void *Shape::operator new(decltype(sizeof 0)) { return &std::flag; }

struct Shared : virtual Right { virtual void own(); void draw() override; };
void Shared::own() {}
void Shared::draw() {}

template <class T> struct Box { virtual ~Box() {} T get() const { return {}; } };
template struct Box<int>;
template <class T> long twice(T) { return 2; }
template long twice(long);

// MSVC emits a class's tables only beside a constructor.
Shape shape;
Shared shared;

void take(std::holder<int>) {}
inline int &counter() { static int calls = seed(); return calls; }
thread_local int last = seed();
}

inline int table = seed();
inline const int &bound = seed();
int use() { return ns::counter() + ns::last + table + bound; }
void fail() { throw static_cast<const ns::Shape *>(nullptr); }
void *operator new(decltype(sizeof 0)) { return &table; }
void operator delete[](void *) noexcept {}
