// Linear algebra, which few programs use. Nothing here says that it is loaded late: its callers
// need only keep to functions.
#pragma once

#include <stddef.h>

#include "torch_cuda_linalg_export.h"

namespace at::cuda::linalg {

// The Euclidean norm. Throws c10::Error if there are no values.
TORCH_CUDA_LINALG_API float norm(const float *values, size_t count);

} // namespace at::cuda::linalg
