#include <stdio.h>

#include "tables.h"

int main(void)
{
    int north = north_visit(0), south = south_visit(TABLE_SIZE - 1);
    printf("north %d, south %d, %d visits\n", north, south, visits_add(0));
    return 0;
}
