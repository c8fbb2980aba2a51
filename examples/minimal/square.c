#include "shapes.h"

int square_area(int side)
{
    return side * side;
}
