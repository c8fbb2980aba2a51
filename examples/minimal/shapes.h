#pragma once

#include "shapes_export.h"

SHAPES_2D_API int square_area(int side);
SHAPES_3D_API int cube_volume(int side);
