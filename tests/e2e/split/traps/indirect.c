#include "trap.h"

int chosen(void), is_fast(void), ask_processor(void);

#if UNIT == 1
int (*pointer_to_chosen)(void) = chosen;
ENTRY(indirect)
{
    SHOW(chosen() * 10 + pointer_to_chosen());
}
#elif UNIT == 2
static int fast(void)
{
    return 2;
}
static int slow(void)
{
    return 1;
}
HIDDEN int is_fast(void);
__attribute__((used)) static int (*resolve(void))(void)
{
    return is_fast() ? fast : slow;
}
HIDDEN int chosen(void) __attribute__((ifunc("resolve")));
#elif UNIT == 3
HIDDEN int is_fast(void)
{
    return ask_processor();
}
#elif UNIT == 4
HIDDEN int ask_processor(void)
{
    return 1;
}
#endif
