#include "ATen/Operators.h"

#include "c10/Registry.h"

static const c10::Registration schemas([] {
    c10::define("aten::add(Tensor self, Tensor other) -> Tensor");
    c10::define("aten::mul(Tensor self, Tensor other) -> Tensor");
    c10::define("aten::sum(Tensor self) -> Tensor", "FROM_SCHEMA");
    c10::define("aten::linalg_norm(Tensor self) -> Tensor");
});

c10::Tensor at::add(const c10::Tensor &self, const c10::Tensor &other) {
    return c10::call("aten::add", {self, other});
}

c10::Tensor at::mul(const c10::Tensor &self, const c10::Tensor &other) {
    return c10::call("aten::mul", {self, other});
}

c10::Tensor at::sum(const c10::Tensor &self) {
    return c10::call("aten::sum", {self});
}

c10::Tensor at::linalg_norm(const c10::Tensor &self) {
    return c10::call("aten::linalg_norm", {self});
}
