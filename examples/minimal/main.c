#include <stdio.h>

#include "shapes.h"

int main(void)
{
    printf("area %d, volume %d\n", square_area(3), cube_volume(3));
    return 0;
}
