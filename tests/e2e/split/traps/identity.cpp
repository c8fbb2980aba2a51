#include "trap.h"

template <class T> struct Id {
    static constexpr char tag[32] = {};
    static void function()
    {
    }
};
// The copies differ, as when one file is built for a newer processor. The first must be everyone's.
OPAQUE inline int disputed()
{
    volatile int unit = UNIT;
    return unit;
}

struct Seen {
    const void *tag, *inside;
    void (*function)();
    int disputed;
};
static Seen look()
{
    return {Id<int>::tag, Id<int>::tag + 16, Id<int>::function, disputed()};
}
Seen from_second(), from_third();

#if UNIT == 1
ENTRY(identity)
{
    Seen own = look(), all[] = {from_second(), from_third()};
    for (const Seen &other : all) {
        SHOW((own.tag == other.tag) + (own.inside == other.inside));
        SHOW(own.function == other.function);
        SHOW(own.disputed * 10 + other.disputed);
    }
}
#elif UNIT == 2
Seen from_second()
{
    return look();
}
#elif UNIT == 3
Seen from_third()
{
    return look();
}
#endif
