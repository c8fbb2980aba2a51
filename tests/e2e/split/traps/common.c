#include "trap.h"

#define COMMON __attribute__((common))
void fill(void), *address_of_grown(void);

#if UNIT == 1
COMMON char grown[4];
COMMON int settled, after_grown;

ENTRY(common)
{
    fill();
    SHOW(grown[3]);
    SHOW(after_grown);
    SHOW(settled);
    SHOW(address_of_grown() == grown);
    SHOW((long)address_of_grown() % 64);
}
#elif UNIT == 2
COMMON __attribute__((aligned(64))) char grown[4096];

void fill(void)
{
    for (volatile char *at = grown; at < grown + sizeof grown; at++)
        *at = 7;
}
void *address_of_grown(void)
{
    return grown;
}
#elif UNIT == 3
int settled = 3;
#endif
