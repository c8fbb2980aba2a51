#include "trap.h"

int wrapped(void), __real_wrapped(void), atoi(const char *), __real_atoi(const char *);

#if UNIT == 1
ENTRY(wrapped)
{
    SHOW(wrapped() * 100 + atoi("3"));
}
#elif UNIT == 2
int wrapped(void)
{
    return 1;
}
#elif UNIT == 3
int __wrap_wrapped(void)
{
    return __real_wrapped() + 10;
}
#elif UNIT == 4
int __wrap_atoi(const char *text)
{
    return __real_atoi(text) + 1;
}
#endif
