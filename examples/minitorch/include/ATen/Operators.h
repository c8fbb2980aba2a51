// Typed ways in to the registry. Each runs on the device that its arguments are on.
#pragma once

#include "aten_export.h"
#include "c10/Tensor.h"

namespace at {

ATEN_API c10::Tensor add(const c10::Tensor &self, const c10::Tensor &other);
ATEN_API c10::Tensor mul(const c10::Tensor &self, const c10::Tensor &other);
ATEN_API c10::Tensor sum(const c10::Tensor &self);

// For CUDA tensors only.
ATEN_API c10::Tensor linalg_norm(const c10::Tensor &self);

} // namespace at
