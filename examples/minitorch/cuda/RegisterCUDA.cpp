#include "Kernels.h"
#include "c10/Registry.h"
#include "linalg/Linalg.h"

template <auto kernel> static c10::Tensor pointwise(const c10::Stack &stack) {
    c10::Tensor result = stack[0];
    kernel(result.values.data(), stack[1].values.data(), result.values.size());
    return result;
}

static c10::Tensor sum(const c10::Stack &stack) {
    const auto &[values, key] = stack[0];
    return {{at::cuda::sum(values.data(), values.size())}, key};
}

static c10::Tensor norm(const c10::Stack &stack) {
    const auto &[values, key] = stack[0];
    return {{at::cuda::linalg::norm(values.data(), values.size())}, key};
}

static const c10::Registration kernels([] {
    c10::impl("aten::add", c10::DispatchKey::CUDA, pointwise<at::cuda::add>);
    c10::impl("aten::mul", c10::DispatchKey::CUDA, pointwise<at::cuda::mul>);
    c10::impl("aten::sum", c10::DispatchKey::CUDA, sum);
    c10::impl("aten::linalg_norm", c10::DispatchKey::CUDA, norm);
});
