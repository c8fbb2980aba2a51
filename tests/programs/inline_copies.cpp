// Compiled once for each NAME, so that each object has a copy of every kind of COMDAT group.
#include <stdexcept>

struct Shape {
    virtual ~Shape() = default;
    virtual int sides() const { return 3; }
};

inline thread_local int calls;

[[gnu::noinline]] inline int &total()
{
    static int sum = Shape().sides();
    return sum;
}

[[gnu::noinline]] inline int weigh(int kind)
{
    try {
        switch (kind % 6) {
        case 0: throw std::range_error("none");
        case 1: return total() += 2;
        case 2: return total() *= 3;
        case 3: return total() -= ++calls;
        case 4: return total() ^= 5;
        default: return calls += 7;
        }
    } catch (const std::exception &) {
        return ++calls;
    }
}

extern "C" int NAME(int kind)
{
    return weigh(kind) + weigh(kind + 3);
}
