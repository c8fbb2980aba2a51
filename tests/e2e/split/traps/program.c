/* What the program replaces, copies and provides: see main.c. */
#include "trap.h"

VISIBLE int api_replaced(void);
VISIBLE extern long api_data[4], api_data_alias[4];
WEAK VISIBLE int from_program(void);
VISIBLE extern __thread int api_thread_data;

#if UNIT == 1
VISIBLE void *api_address_of_replaced(void)
{
    return (void *)api_replaced;
}

ENTRY(program)
{
    SHOW(api_replaced());
    SHOW(api_data[3]++);
    SHOW(api_data_alias[3]);
    SHOW(api_thread_data++);
    SHOW(from_program ? from_program() : -1);
}
#elif UNIT == 2
int api_replaced(void)
{
    return 1;
}
__attribute__((aligned(32))) long api_data[4] = {1, 2, 3, 4};
extern long api_data_alias[4] __attribute__((weak, alias("api_data")));
__thread int api_thread_data = 9;
#endif
