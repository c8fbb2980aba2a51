// The kernels for a build with no CUDA compiler. They walk the grid that a GPU would, so the
// libraries depend on each other just as they do with the real ones.
#include "Kernels.h"

#include "Context.h"

template <typename Kernel> static void launch(size_t count, Kernel kernel) {
    at::cuda::Grid grid = at::cuda::grid_for(count);
    for (size_t i = 0; i < size_t{grid.blocks} * grid.threads; i++)
        if (i < count)
            kernel(i);
}

void at::cuda::add(float *self, const float *other, size_t count) {
    launch(count, [=](size_t i) { self[i] += other[i]; });
}

void at::cuda::mul(float *self, const float *other, size_t count) {
    launch(count, [=](size_t i) { self[i] *= other[i]; });
}

float at::cuda::sum(const float *values, size_t count) {
    float total = 0;
    launch(count, [&](size_t i) { total += values[i]; });
    return total;
}
