/* The units from the third on are members of an archive. */
#include "trap.h"

int next_ticket(void), second_ticket(void), ticket_step(void), replaced_member(void);

__attribute__((constructor)) static void start(void)
{
    SAY("is linked");
}

#if UNIT == 1
ENTRY(archived)
{
    SHOW(next_ticket());
    SHOW(second_ticket());
    SHOW(replaced_member());
}
#elif UNIT == 2
int second_ticket(void)
{
    return next_ticket();
}
int replaced_member(void)
{
    return 2;
}
#elif UNIT == 3
int ticket_step(void)
{
    return 3;
}
#elif UNIT == 4
VISIBLE int next_ticket(void)
{
    static int count;
    return count += ticket_step();
}
#elif UNIT == 5
int replaced_member(void)
{
    return 5;
}
#endif
