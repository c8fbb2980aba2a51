#pragma once

#include <cuda_runtime.h>

#include "Context.h"

namespace at::cuda {

// Without one, each kernel does its arithmetic on the host, so that the example runs anywhere.
inline bool has_gpu() {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

inline void check(cudaError_t status) {
    if (status != cudaSuccess)
        fail(cudaGetErrorString(status));
}

// A copy of some values in the GPU's memory.
class DeviceArray {
  public:
    DeviceArray(const float *values, size_t count) : bytes_(count * sizeof(float)) {
        check(cudaMalloc(&data_, bytes_));
        check(cudaMemcpy(data_, values, bytes_, cudaMemcpyHostToDevice));
    }

    DeviceArray(const DeviceArray &) = delete;
    DeviceArray &operator=(const DeviceArray &) = delete;

    ~DeviceArray() { cudaFree(data_); }

    float *data() { return data_; }

    // Waits for the kernels launched so far, and reports one that failed.
    void copy_to(float *values) const {
        check(cudaGetLastError());
        check(cudaMemcpy(values, data_, bytes_, cudaMemcpyDeviceToHost));
    }

  private:
    float *data_ = nullptr;
    size_t bytes_;
};

} // namespace at::cuda
