#include "tables.h"

/* In one library this lands after both tables, more than 2 GiB from the code that uses it. */
static int visits;

int visits_add(int more)
{
    return visits += more;
}
