// The operator registry. One library defines an operator, others add kernels to it as they load,
// and callers name none of them.
#pragma once

#include "c10/Schema.h"
#include "c10/Tensor.h"

namespace c10 {

using Stack = std::vector<Tensor>;

// Receives as many tensors as the schema has arguments, all of one length and one key.
using Kernel = Tensor (*)(const Stack &);

// Adds an operator and returns its name. Throws Error if it is already defined.
C10_API std::string define(const std::string &schema, const std::string &alias_analysis = "");

// Adds a kernel, before or after the operator's definition: libraries initialise in any order.
C10_API void impl(const std::string &name, DispatchKey key, Kernel kernel);

C10_API AliasAnalysis alias_analysis(const std::string &name);

// Runs the kernel for the arguments' key.
C10_API Tensor call(const std::string &name, const Stack &arguments);

// Runs a block of `define` and `impl` calls when the library that holds it loads:
//
//     static const c10::Registration kernels([] { c10::impl("aten::add", key, add); });
struct Registration {
    explicit Registration(void (*block)()) { block(); }
};

} // namespace c10
