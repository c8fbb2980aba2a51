#include "Linalg.h"

#include <cmath>

#include "Context.h"

float at::cuda::linalg::norm(const float *values, size_t count) {
    if (!count)
        fail("an empty tensor has no norm");
    float length = 0;
    for (size_t i = 0; i < count; i++)
        length = std::hypot(length, values[i]);
    return length;
}
