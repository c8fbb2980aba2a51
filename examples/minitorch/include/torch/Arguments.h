// What Python bindings share, in this tree and outside it.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "c10/Tensor.h"
#include "torch_python_export.h"

namespace torch {

// The arguments of a call from Python, where a number may stand for a tensor.
class TORCH_PYTHON_API Arguments {
  public:
    using Value = std::variant<c10::Tensor, float>;

    explicit Arguments(std::vector<Value> values) : values_(std::move(values)) {}

    size_t size() const { return values_.size(); }

    // This body is compiled into its callers, so they link against tensor_slow, private as it is.
    c10::Tensor tensor(size_t index) const {
        if (const auto *tensor = std::get_if<c10::Tensor>(&values_.at(index)))
            return *tensor;
        return tensor_slow(index);
    }

  private:
    // Stretches a number to the length and device of the first tensor among the arguments.
    c10::Tensor tensor_slow(size_t index) const;

    std::vector<Value> values_;
};

// Calls an operator in the registry.
TORCH_PYTHON_API c10::Tensor call(const std::string &name, const Arguments &arguments);

} // namespace torch
