#include "check/imports.h"

#include "check/relations.h"
#include "obj/cxx_name.h"

typedef struct {
    Arena *arena;
    const Graph *graph;
    const Reach *reach;
    SortedImports sorted;
} ImportSorter;

// MinGW's class tables, and a DLL with no macros at all, rely on its run-time relocations.
static bool needs_import_slot(const Definition *definition)
{
    return definition->symbol->kind == SYMBOL_DATA && !definition->node->exports_all &&
           !cxx_name_is_table(definition->name->text);
}

// nvcc gives a device variable a host shadow of the same name, which no macro can help either.
static bool shadows_device_import(const ImportSorter *sorter, const Import *import)
{
    const Name *name = map_get(&sorter->graph->device_names, import->name->text);
    return graph_import(name, import->node) && !(import->provider->flags & SYMBOL_KERNEL);
}

// Whether the import is meant to bind to the program that loads its image.
static bool is_from_host(const ImportSorter *sorter, const Import *import)
{
    const Node *host = import->provider->node;
    const RootSet *roots = sorter->reach->declared;
    return node_is_program(host) && !node_is_program(import->node) &&
           (import->linked || import->allowed || import->node->image->allows_undefined) &&
           roots_meet(roots[host->index], roots[import->node->index]);
}

static void sort_by_provider(ImportSorter *sorter, const Import *import)
{
    const Definition *provider = import->provider;
    bool can_export = node_is_shared(provider->node) || is_from_host(sorter, import);
    if (!can_export || shadows_device_import(sorter, import))
        return;
    if (provider->exposure != EXPORTED || (import->flags & SYMBOL_INTERNAL))
        vec_push(sorter->arena, &sorter->sorted.hidden, import);
    else if (model_rules(sorter->graph->model)->needs_dllimport && needs_import_slot(provider))
        vec_push(sorter->arena, &sorter->sorted.data, import);
}

// What is allowed to stay undefined is still a fault if its one definition is known to be hidden.
static void sort_allowed(ImportSorter *sorter, const Import *import)
{
    const Definition *provider = import->provider;
    if (!provider || provider->unit->home != provider->node || import->name->on_device)
        return;
    for (const Definition *at = import->name->definitions; at; at = at->next)
        if (at->exposure == EXPORTED && !import->linked)
            return;
    if (import->linked || provider->symbol->binding == BINDING_STRONG)
        sort_by_provider(sorter, import);
}

const Node *imports_failing_program(const Graph *graph, const Reach *reach, const Node *library,
                                    const Name *name)
{
    Arena scratch = {0};
    RootSet served = roots_empty(&scratch, reach);
    for (const Definition *at = name ? name->definitions : NULL; at; at = at->next) {
        // Which members a library pulls from an archive is not known if it drops dead code.
        if (at->exposure != EXPORTED ||
            (at->node->is_archive && !link_policy_may_drop_code(&library->policy)))
            continue;
        // Any program may open a module first, with RTLD_GLOBAL.
        bool is_module = at->node->image && at->node->image->kind == KIND_MODULE;
        roots_add(served, is_module ? reach->programs : reach->declared[at->node->index]);
    }
    const Target *failing =
        roots_pick(reach, reach->loaded[library->index], reach->programs, served);
    arena_free(&scratch);
    return failing ? graph->nodes.items[failing->images.items[0]->index] : NULL;
}

const char *imports_unread_in(const Graph *graph, const Reach *reach, const Node *program)
{
    const Nodes lists[] = {graph->nodes, graph->outside};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        EACH (node, lists[i])
            if (node_gap(node) && nodes_load_together(reach, node, program))
                return node_gap(node);
    }
    return NULL;
}

// A library that is linked without `-z defs` may leave a name to the programs that load it. That is
// a fault only if one of them cannot provide it, or if it belongs to a library that should be
// linked.
static bool is_left_to_programs(const ImportSorter *sorter, const Import *import)
{
    const Node *node = import->node;
    const Definition *provider = import->provider;
    if (!node->image->allows_undefined || import->linked || import->name->on_device)
        return false;
    if (provider && provider->exposure == EXPORTED && node->image->kind == KIND_SHARED &&
        provider->node->image && provider->node->image->kind == KIND_SHARED)
        return false;
    const Node *program = imports_failing_program(sorter->graph, sorter->reach, node, import->name);
    return !program || program->policy.trusts_libraries || program->policy.allows_undefined ||
           imports_unread_in(sorter->graph, sorter->reach, program);
}

static void sort_inferred(ImportSorter *sorter, const Import *import)
{
    if (!import->provider || (import->flags & SYMBOL_SYNTHETIC))
        return;
    sort_by_provider(sorter, import);
    if (!import->has_choice)
        vec_push(sorter->arena, &sorter->sorted.inferred, import);
}

static bool has_opaque_assembly(const Node *node)
{
    return vec_any(node->units, unit, unit->object->has_opaque_assembly);
}

// Whether a name that has no provider may be in something on the link line that was not read.
static bool may_hide_provider(const Node *node)
{
    return (node->unknown.count && !node->was_tried) ||
           vec_any(node->links, edge, node_is_shared(edge.node) && has_opaque_assembly(edge.node));
}

static void sort_node(ImportSorter *sorter, const Node *node)
{
    bool in_doubt = !node->links_are_whole;
    EACH (import, node->imports) {
        const Definition *provider = import->provider;
        if (import->optional)
            continue;
        if (node->image->infers_links) {
            sort_inferred(sorter, import);
        } else if (import->allowed || is_left_to_programs(sorter, import)) {
            sort_allowed(sorter, import);
        } else if (!import->linked && (in_doubt || (!provider && may_hide_provider(node)))) {
            sorter->sorted.unjudged[node->index]++;
        } else if (!provider) {
            vec_push(sorter->arena, &sorter->sorted.unresolved, import);
        } else if (import->name->on_device && !provider->node->is_archive) {
            vec_push(sorter->arena, &sorter->sorted.device_calls, import);
        } else {
            sort_by_provider(sorter, import);
            bool is_hidden_by_host = provider->exposure != EXPORTED && is_from_host(sorter, import);
            if (!import->linked && !is_hidden_by_host)
                vec_push(sorter->arena, &sorter->sorted.unlinked, import);
        }
    }
}

// nvcc keeps a template kernel's launch stub within its object, where no link can find it.
static Map find_private_kernels(Arena *arena, const Graph *graph)
{
    Map units = {0};
    EACH (node, graph->nodes)
        EACH (unit, node->units)
            EACH_REF (symbol, unit->object->symbols)
                if (symbol->binding == BINDING_LOCAL && (symbol->flags & SYMBOL_KERNEL))
                    map_put(arena, &units, symbol->name, unit);
    return units;
}

SortedImports imports_sort(Arena *arena, const Graph *graph, const Reach *reach)
{
    ImportSorter sorter = {
        arena, graph, reach, {.unjudged = NEW_ARRAY(arena, size_t, graph->nodes.count)}};
    EACH (node, graph->nodes)
        if (node->is_read && !node->is_archive)
            sort_node(&sorter, node);
    if (sorter.sorted.unresolved.count)
        sorter.sorted.private_kernels = find_private_kernels(arena, graph);
    return sorter.sorted;
}
