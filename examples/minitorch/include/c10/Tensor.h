#pragma once

#include <stddef.h>
#include <vector>

namespace c10 {

// Chooses an operator's kernel. PrivateUse1 is set aside for a back end outside this tree.
enum class DispatchKey { CPU, CUDA, PrivateUse1 };

struct Tensor {
    std::vector<float> values;
    DispatchKey key = DispatchKey::CPU;

    Tensor to(DispatchKey other) const { return {values, other}; }
};

} // namespace c10
