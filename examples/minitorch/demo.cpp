// Uses each library, and fails if an answer is wrong. It names nothing in torch_cuda.
#include <cstdio>

#include "ATen/Operators.h"
#include "c10/Error.h"
#include "c10d/Collectives.h"
#include "torch/Arguments.h"

static bool show(const char *label, const c10::Tensor &tensor, const std::vector<float> &expected) {
    std::printf("%-22s", label);
    for (float value : tensor.values)
        std::printf(" %g", value);
    std::puts(tensor.values == expected ? "" : "  (wrong)");
    return tensor.values == expected;
}

static bool compute() {
    c10::Tensor x{{1, 2, 3}}, y{{10, 20, 30}};
    c10::Tensor on_cuda = x.to(c10::DispatchKey::CUDA);
    std::vector<c10::Tensor> ranks{x, x, y};
    c10d::all_reduce(ranks);

    return show("cpu: x + y", at::add(x, y), {11, 22, 33}) &&
           show("cuda: sum(x * x)", at::sum(at::mul(on_cuda, on_cuda)), {14}) &&
           show("linalg: norm(3, 4)", at::linalg_norm({{3, 4}, c10::DispatchKey::CUDA}), {5}) &&
           show("c10d: all_reduce", ranks[2], {12, 24, 36}) &&
           show("python: x * 2", torch::call("aten::mul", torch::Arguments({x, 2.f})), {2, 4, 6});
}

int main() {
    try {
        return compute() ? 0 : 1;
    } catch (const c10::Error &error) {
        std::fprintf(stderr, "demo: %s\n", error.what());
        return 1;
    }
}
