#include "torch/Arguments.h"

#include "c10/Registry.h"

c10::Tensor torch::Arguments::tensor_slow(size_t index) const {
    float number = std::get<float>(values_[index]);
    for (const Value &value : values_)
        if (const auto *like = std::get_if<c10::Tensor>(&value))
            return {std::vector<float>(like->values.size(), number), like->key};
    return {{number}};
}

c10::Tensor torch::call(const std::string &name, const Arguments &arguments) {
    c10::Stack stack;
    for (size_t i = 0; i < arguments.size(); i++)
        stack.push_back(arguments.tensor(i));
    return c10::call(name, stack);
}
