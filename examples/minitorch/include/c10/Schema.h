#pragma once

#include <string>
#include <vector>

#include "c10_export.h"

namespace c10 {

// Whether a schema's annotations say all about which tensors share memory, or any of them may.
enum class AliasAnalysis { FromSchema, Conservative };

struct Argument {
    std::string type, name;
};

// An operator's signature: `aten::add.Tensor(Tensor self, Tensor other) -> Tensor`.
struct Schema {
    std::string name; // with its overload, if it has one
    std::vector<Argument> arguments;
    std::string result;
};

// Throws Error unless all of `text` is a schema.
C10_API Schema parse_schema(const std::string &text);

// Takes "FROM_SCHEMA", "CONSERVATIVE", or "" for the first. Throws Error for anything else.
C10_API AliasAnalysis parse_alias_analysis(const std::string &text);

} // namespace c10
