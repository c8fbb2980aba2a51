// What a program shares with the files that it loads: names that a module leaves to it, and data
// that it copies out of a library.
#include "check/advice.h"
#include "check/checker.h"
#include "check/load_time.h"

bool hosts_can_provide(const Definition *definition)
{
    const Node *node = definition->node;
    if (node->is_archive || definition->exposure != EXPORTED)
        return false;
    if (!node_is_program(node) || node->policy.exports_dynamic || node->policy.symbolic)
        return true; // the last is set by a dynamic list
    // Otherwise a program exports only what the libraries on its link line mention.
    return vec_any(node->links, edge,
                   !edge.node->is_archive && (graph_definition(definition->name, edge.node) ||
                                              graph_import(definition->name, edge.node)));
}

// The definition that a host has, or links an archive for, and does not offer. NULL if one offers
// it.
static const Definition *withheld_by_hosts(const Checker *checker, const Name *name)
{
    const Definition *withheld = NULL;
    for (const Definition *at = name->definitions; at; at = at->next) {
        bool is_in_host =
            roots_meet(checker->reach->declared[at->node->index], checker->hosting.programs);
        if (hosts_can_provide(at) && (is_in_host || !node_is_program(at->node)))
            return NULL;
        if (is_in_host && at->node->image && !node_is_shared(at->node) &&
            (!withheld || withheld->node->is_archive))
            withheld = at;
    }
    return withheld;
}

static void check_left_to_host(const Checker *checker, const Import *import)
{
    Arena *arena = checker->arena;
    const Definition *withheld = withheld_by_hosts(checker, import->name);
    if (!withheld)
        return;
    Finding *finding = findings_add_about(checker->findings, CODE_MISSING_EXPORT, withheld);
    finding_add_import(checker->findings, finding, import);
    if (finding->message)
        return;
    const Node *holder = withheld->node;
    finding->message = text_format(
        arena, "%s leaves %s to the program that loads it, but %s", import->node->name,
        finding->name,
        text_format(arena,
                    holder->is_archive ? "no program takes it from %s" : "%s does not export it",
                    holder->name));
    finding->cause = holder->policy.exports_dynamic ? NULL : withheld->unit->home->name;
    if (withheld->unit->home->is_archive)
        finding->help = text_format(arena, "make %s a shared library that both link",
                                    withheld->unit->home->name);
    else if (holder->policy.exports_dynamic)
        advice_export(arena, finding, checker->graph->model);
    else
        finding->repair = (Repair){REPAIR_EXPORT_TO_MODULES, holder->image, NULL};
}

void check_hosts(const Checker *checker)
{
    const Reach *reach = checker->reach;
    EACH (node, checker->graph->nodes) {
        RootSet roots = reach->declared[node->index];
        if (!node_is_shared(node) || !checker->graph->is_complete ||
            !checker->rules->unifies_data || !roots_meet(roots, checker->hosting.modules) ||
            roots_meet(roots, reach->programs))
            continue;
        EACH (import, node->imports)
            if (!import->linked && !import->optional && !import->name->on_device &&
                (import->allowed || node->image->allows_undefined))
                check_left_to_host(checker, import);
    }
}

static bool binds_data_to_itself(const Definition *definition)
{
    if (!definition->node->image)
        return definition->unit->object->behaviour.is_symbolic;
    return definition->node->policy.symbolic_data && (definition->flags & SYMBOL_REFERENCED);
}

// Code that is not position-independent has the loader copy a library's data into the program.
void check_copied_data(const Checker *checker)
{
    EACH (node, checker->graph->nodes) {
        for (size_t i = 0; node_is_program(node) && i < node->imports.count; i++) {
            const Import *import = node->imports.items[i];
            const Definition *original = import->provider;
            if (!original || !import_is_satisfied(import) || !(original->flags & SYMBOL_WRITABLE) ||
                !binds_data_to_itself(original) ||
                !(import->flags & (SYMBOL_DIRECT | SYMBOL_ABSOLUTE)))
                continue;
            Finding *finding =
                findings_add_about(checker->findings, CODE_DUPLICATE_STATE, original);
            finding_add_import(checker->findings, finding, import);
            if (!finding->message)
                load_time_describe_copy(checker->arena, finding, node->name);
        }
    }
}
