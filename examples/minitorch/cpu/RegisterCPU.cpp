#include "c10/Registry.h"

static c10::Tensor add(const c10::Stack &stack) {
    c10::Tensor result = stack[0];
    for (size_t i = 0; i < result.values.size(); i++)
        result.values[i] += stack[1].values[i];
    return result;
}

static c10::Tensor mul(const c10::Stack &stack) {
    c10::Tensor result = stack[0];
    for (size_t i = 0; i < result.values.size(); i++)
        result.values[i] *= stack[1].values[i];
    return result;
}

static c10::Tensor sum(const c10::Stack &stack) {
    float total = 0;
    for (float value : stack[0].values)
        total += value;
    return {{total}};
}

static const c10::Registration kernels([] {
    c10::impl("aten::add", c10::DispatchKey::CPU, add);
    c10::impl("aten::mul", c10::DispatchKey::CPU, mul);
    c10::impl("aten::sum", c10::DispatchKey::CPU, sum);
});
