// What the kernels need from the host side. The header is private, but a split puts its callers in
// another library, so its functions are exported all the same.
#pragma once

#include <stddef.h>

#include "torch_cuda_cpp_export.h"

namespace at::cuda {

struct Grid {
    unsigned blocks, threads;
};

// At least one block, and a thread for each of `count` items.
TORCH_CUDA_CPP_API Grid grid_for(size_t count);

// Throws c10::Error.
[[noreturn]] TORCH_CUDA_CPP_API void fail(const char *reason);

} // namespace at::cuda
