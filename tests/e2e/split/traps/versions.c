#include "trap.h"

int api_changed(void), call_old(void);

#if UNIT == 1
ENTRY(versions)
{
    SHOW(api_changed() * 10 + call_old());
}
#elif UNIT == 2
VISIBLE int changed_1(void)
{
    return 1;
}
__asm__(".symver changed_1, api_changed@X_1");
int call_old(void)
{
    return changed_1();
}
#elif UNIT == 3
VISIBLE int changed_2(void)
{
    return 2;
}
__asm__(".symver changed_2, api_changed@@X_2");
#endif
