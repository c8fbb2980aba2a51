/* A list that the linker sorts between two markers, and data that a program shares. */
#include "../trap.h"

#define IN(name) __attribute__((used, section(name)))
typedef int (*Entry)(void);
int listed(void);
VISIBLE extern int api_data[4];

#if UNIT == 1
IN("list$a") static const Entry first = 0;
IN("list$z") static const Entry last = 0;

ENTRY(grouped)
{
    for (const Entry *volatile entry = &first, *volatile end = &last; entry != end; entry++)
        SHOW(*entry ? (*entry)() : 0);
}
#elif UNIT == 2
IN("list$m") static const Entry entry = listed;
#elif UNIT == 3
int listed(void)
{
    static int *const volatile inside = &api_data[3];
    return ++*inside;
}
#elif UNIT == 4
int api_data[4] = {1, 2, 3, 4};
#endif
