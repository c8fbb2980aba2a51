#include "trap.h"

int overridden(void), first_wins(void), from_second(void), from_third(void);
extern int weak_number;

#if UNIT == 1
WEAK int overridden(void)
{
    return 1;
}
WEAK int first_wins(void)
{
    return 1;
}
WEAK int weak_number = 1;
WEAK int present(void), absent(void);

ENTRY(weak)
{
    SHOW(overridden());
    SHOW(first_wins());
    SHOW(from_second());
    SHOW(from_third());
    SHOW(weak_number);
    SHOW(present ? present() : -1);
    SHOW(absent ? absent() : -1);
}
#elif UNIT == 2
int overridden(void)
{
    return 2;
}
WEAK int first_wins(void)
{
    return 2;
}
int from_second(void)
{
    return first_wins() * 10 + weak_number++;
}
#elif UNIT == 3
WEAK int overridden(void)
{
    return 3;
}
int weak_number = 3;
int present(void)
{
    return 3;
}
int from_third(void)
{
    return overridden();
}
#endif
