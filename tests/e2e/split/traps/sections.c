#include "trap.h"

#if UNIT == 1
extern const int __start_trap_list[], __stop_trap_list[];

ENTRY(sections)
{
    for (const int *entry = __start_trap_list; entry < __stop_trap_list; entry++)
        SHOW(*entry);
}
#elif UNIT == 2 || UNIT == 3
__attribute__((used, retain, section("trap_list"))) static const int entry = UNIT;
#endif
