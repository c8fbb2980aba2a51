#include "Device.cuh"
#include "Kernels.h"

static __global__ void sum_kernel(const float *values, size_t count, float *total) {
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count)
        atomicAdd(total, values[i]);
}

float at::cuda::sum(const float *values, size_t count) {
    float total = 0;
    if (!has_gpu()) {
        for (size_t i = 0; i < count; i++)
            total += values[i];
        return total;
    }
    DeviceArray input(values, count), output(&total, 1);
    Grid grid = grid_for(count);
    sum_kernel<<<grid.blocks, grid.threads>>>(input.data(), count, output.data());
    output.copy_to(&total);
    return total;
}
