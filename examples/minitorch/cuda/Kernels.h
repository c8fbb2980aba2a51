// Defined in kernels/, or in stand_ins/ where there is no CUDA compiler. These need no export
// macro: RegisterCUDA.cpp, their one caller, is always in the same part.
#pragma once

#include <stddef.h>

namespace at::cuda {

// `self` is overwritten with the result.
void add(float *self, const float *other, size_t count);
void mul(float *self, const float *other, size_t count);

float sum(const float *values, size_t count);

} // namespace at::cuda
