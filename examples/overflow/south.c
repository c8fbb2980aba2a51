#include "tables.h"

static volatile char table[TABLE_SIZE];

int south_visit(int cell)
{
    visits_add(1);
    return ++table[cell];
}
