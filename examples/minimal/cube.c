#include "shapes.h"

int cube_volume(int side)
{
    return square_area(side) * side;
}
