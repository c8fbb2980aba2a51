#include "c10/Registry.h"

#include <iterator>
#include <map>

#include "c10/Error.h"

namespace c10 {
namespace {

constexpr const char *key_names[] = {"CPU", "CUDA", "PrivateUse1"};

struct Operator {
    bool defined = false;
    size_t arity = 0;
    AliasAnalysis alias_analysis = AliasAnalysis::FromSchema;
    Kernel kernels[std::size(key_names)] = {};
};

// Made on first use, because static initialisers call it. It must not move to a header: there each
// library would get a registry of its own.
std::map<std::string, Operator> &operators() {
    static std::map<std::string, Operator> all;
    return all;
}

const Operator &find(const std::string &name) {
    auto found = operators().find(name);
    if (found == operators().end() || !found->second.defined)
        throw Error("no operator is named " + name);
    return found->second;
}

} // namespace

std::string define(const std::string &schema, const std::string &alias_analysis) {
    Schema parsed = parse_schema(schema);
    AliasAnalysis analysis = parse_alias_analysis(alias_analysis);
    Operator &op = operators()[parsed.name];
    if (op.defined)
        throw Error(parsed.name + " is already defined");
    op.defined = true;
    op.arity = parsed.arguments.size();
    op.alias_analysis = analysis;
    return parsed.name;
}

void impl(const std::string &name, DispatchKey key, Kernel kernel) {
    operators()[name].kernels[static_cast<size_t>(key)] = kernel;
}

AliasAnalysis alias_analysis(const std::string &name) {
    return find(name).alias_analysis;
}

Tensor call(const std::string &name, const Stack &arguments) {
    const Operator &op = find(name);
    if (arguments.size() != op.arity)
        throw Error(name + " takes " + std::to_string(op.arity) + " argument(s)");
    for (const Tensor &argument : arguments)
        if (argument.key != arguments[0].key ||
            argument.values.size() != arguments[0].values.size())
            throw Error(name + " needs tensors of one length, on one device");

    auto key = static_cast<size_t>(arguments.empty() ? DispatchKey::CPU : arguments[0].key);
    if (!op.kernels[key])
        throw Error(name + " has no " + key_names[key] + " kernel: is its library loaded?");
    return op.kernels[key](arguments);
}

} // namespace c10
