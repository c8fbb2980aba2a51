#include "trap.h"

inline int inlined_count()
{
    static int count;
    return ++count;
}
OPAQUE inline int called_count()
{
    static int count;
    return ++count;
}
inline thread_local int per_thread;
int second_counts(), third_counts();

#if UNIT == 1
ENTRY(state)
{
    SHOW(inlined_count() + ++per_thread);
    SHOW(second_counts());
    SHOW(third_counts());
    SHOW(called_count());
}
#elif UNIT == 2
int second_counts()
{
    return inlined_count() * 10 + ++per_thread;
}
#elif UNIT == 3
int third_counts()
{
    return called_count();
}
#endif
