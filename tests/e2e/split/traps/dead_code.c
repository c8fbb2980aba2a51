/* This links only because --gc-sections drops what nothing uses. */
#include "trap.h"

HIDDEN int dead_end(void), alive(void);
int nowhere(void);

#if UNIT == 1
HIDDEN int dead_start(void)
{
    return dead_end();
}
ENTRY(dead_code)
{
    SHOW(alive());
}
#elif UNIT == 2
int dead_end(void)
{
    return nowhere();
}
int alive(void)
{
    return 2;
}
#endif
