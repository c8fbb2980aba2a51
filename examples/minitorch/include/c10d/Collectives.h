#pragma once

#include "c10/Tensor.h"
#include "c10d_export.h"

namespace c10d {

// Leaves each rank holding the sum of what all held. The ranks live in this one process.
C10D_API void all_reduce(std::vector<c10::Tensor> &ranks);

} // namespace c10d
