// A device that minitorch has never heard of: its arithmetic saturates, as a signal processor's
// does.
#include <cstdio>

#include "c10/Registry.h"
#include "torch/Arguments.h"

constexpr c10::DispatchKey dsp = c10::DispatchKey::PrivateUse1;

static c10::Tensor saturating_add(const c10::Stack &stack)
{
    c10::Tensor result = stack[0];
    for (size_t i = 0; i < result.values.size(); i++) {
        float sum = result.values[i] + stack[1].values[i];
        result.values[i] = sum > 127 ? 127 : sum < -128 ? -128 : sum;
    }
    return result;
}

static const c10::Registration kernels([] { c10::impl("aten::add", dsp, saturating_add); });

// The back end's own binding. Nothing in minitorch calls Arguments::tensor from another library.
static c10::Tensor add_on_dsp(const torch::Arguments &arguments)
{
    return c10::call("aten::add", {arguments.tensor(0).to(dsp), arguments.tensor(1).to(dsp)});
}

int main()
{
    std::printf("dsp: x + 100 =");
    for (float value : add_on_dsp(torch::Arguments({c10::Tensor{{1, 20, 300}}, 100.f})).values)
        std::printf(" %g", value);
    std::puts("");
}
