#include "Device.cuh"
#include "Kernels.h"

namespace at::cuda {
namespace {

enum class Operation { Add, Mul };

__host__ __device__ float apply(Operation operation, float a, float b) {
    return operation == Operation::Add ? a + b : a * b;
}

__global__ void pointwise_kernel(Operation operation, float *self, const float *other,
                                 size_t count) {
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count)
        self[i] = apply(operation, self[i], other[i]);
}

void pointwise(Operation operation, float *self, const float *other, size_t count) {
    if (!has_gpu()) {
        for (size_t i = 0; i < count; i++)
            self[i] = apply(operation, self[i], other[i]);
        return;
    }
    DeviceArray left(self, count), right(other, count);
    Grid grid = grid_for(count);
    pointwise_kernel<<<grid.blocks, grid.threads>>>(operation, left.data(), right.data(), count);
    left.copy_to(self);
}

} // namespace

void add(float *self, const float *other, size_t count) {
    pointwise(Operation::Add, self, other, count);
}

void mul(float *self, const float *other, size_t count) {
    pointwise(Operation::Mul, self, other, count);
}

} // namespace at::cuda
