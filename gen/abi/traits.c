#include "abi/traits.h"

#include "base/path.h"
#include "loader/load.h"
#include "obj/synthetic.h"

const VersionScript *traits_dynamic_list(Arena *arena, const Node *node)
{
    VersionScript *script = NEW(arena, VersionScript);
    Diags ignored = {.arena = arena};
    Strings lists = node->policy.dynamic_lists;
    if (!lists.count ||
        vec_any(lists, list,
                !version_script_add(arena, path_join(arena, node->image->link_folder, list), script,
                                    &ignored)))
        return NULL;
    version_script_add_rule(arena, script, "*", true);
    return script;
}

static Access find_access(const Definition *definition, const VersionScript *dynamic_list)
{
    const LinkPolicy *policy = &definition->node->policy;
    if (!(definition->symbol->flags & SYMBOL_WRITABLE))
        return ACCESS_CONST;
    if (definition->flags & SYMBOL_PROTECTED)
        return ACCESS_SYMBOLIC;
    if (!policy->symbolic)
        return ACCESS_SHARED;
    if (policy->names_dynamic || (policy->dynamic_lists.count && !dynamic_list))
        return ACCESS_UNKNOWN;
    return dynamic_list && !version_script_hides(dynamic_list, definition->name->text)
               ? ACCESS_SHARED
               : ACCESS_SYMBOLIC;
}

void traits_of_definition(Export *export, const Definition *definition,
                          const VersionScript *dynamic_list)
{
    if (!format_rules(definition->unit->object->format)->has_flat_namespace)
        return;
    export->access = find_access(definition, dynamic_list);
    // Other libraries reach it through the loader, so they write to the program's copy.
    export->is_idle = !(definition->flags & SYMBOL_REFERENCED) &&
                      (!definition->imported || export->access == ACCESS_SYMBOLIC);
}

// By Node.index: what is loaded wherever `library` is. Sets `doubt` if some of that was not read.
static bool *find_loaded(Arena *arena, const Graph *graph, const Reach *reach, const Node *library,
                         const char **doubt)
{
    bool *is_loaded = NEW_ARRAY(arena, bool, graph->nodes.count + graph->outside.count);
    Nodes pending = {0};
    EACH (part, library->image->target->images) {
        is_loaded[part->index] = true;
        vec_push(arena, &pending, graph->nodes.items[part->index]);
    }
    while (pending.count) {
        const Node *node = pending.items[--pending.count];
        if (node_gap(node))
            *doubt = node_gap(node);
        EACH (edge, node->links) {
            if (is_loaded[edge.node->index] || !reach_stays_loaded(reach, graph, node, edge))
                continue;
            is_loaded[edge.node->index] = true;
            vec_push(arena, &pending, edge.node);
        }
    }
    return is_loaded;
}

static bool is_defined_in(const Name *name, const bool *nodes)
{
    for (const Definition *at = name->definitions; at; at = at->next)
        if (nodes[at->node->index] && at->exposure == EXPORTED && !at->node->is_archive)
            return true;
    return false;
}

void traits_add_demands(Arena *arena, Abi *abi, const Graph *graph, const Reach *reach,
                        const Node *node)
{
    Arena scratch = {0};
    const bool *is_loaded = NULL;
    const char *doubt = NULL;
    EACH (import, node->imports) {
        const char *name = import->name->text;
        bool is_left = import->is_deferred || (node->image->allows_undefined && !import->allowed) ||
                       strings_contain(node->policy.excused, name);
        if (!is_left || import->linked || import->optional || import->name->on_device)
            continue;
        is_loaded = is_loaded ? is_loaded : find_loaded(&scratch, graph, reach, node, &doubt);
        if (!is_defined_in(import->name, is_loaded))
            vec_push(arena, &abi->demands, (Demand){name, node->image->target->name, doubt});
    }
    arena_free(&scratch);
}

// With no relocation, data is either unused or left out of a dynamic list, and nothing tells which.
static Access find_linked_access(const Object *file, DataExport variable, const Map *imported)
{
    const Symbol *symbol = &file->symbols.items[variable.symbol];
    if (!(symbol->flags & SYMBOL_WRITABLE))
        return ACCESS_CONST;
    if ((symbol->flags & SYMBOL_PROTECTED) || file->behaviour.is_symbolic)
        return ACCESS_SYMBOLIC;
    return variable.is_relocated || map_get(imported, symbol->name) ? ACCESS_SHARED
                                                                    : ACCESS_UNKNOWN;
}

static void add_linked_access(Arena *arena, Abi *abi, const LinkedLibrary *library,
                              const Map *imported)
{
    Map variables = {0};
    EACH_REF (variable, library->file.variables)
        map_put(arena, &variables, library->file.symbols.items[variable->symbol].name, variable);
    for (size_t i = library->first_export; i < library->end_export; i++) {
        Export *export = &abi->exports.items[i];
        const DataExport *variable = map_get(&variables, export->name);
        if (variable)
            export->access = find_linked_access(&library->file, *variable, imported);
    }
}

// An import with a version was bound to a library by the link.
static bool may_be_demand(const Symbol *symbol)
{
    return !(symbol->flags & (SYMBOL_DEFINED | SYMBOL_SYNTHETIC)) && !symbol->version &&
           symbol->binding == BINDING_STRONG && !synthetic_name(symbol->name);
}

static bool is_of_split_library(const Object *file)
{
    return file->is_automatic || file->parts.count || file->lazy_parts.count;
}

static void add_linked_demands(Abi *abi, LibraryFinder *finder, Binary *binary, const char *name,
                               const Map *of_parts)
{
    Arena *arena = finder->arena;
    Load *load = NULL;
    EACH_REF (symbol, binary->image->symbols) {
        if (!may_be_demand(symbol) || map_get(of_parts, symbol->name))
            continue;
        load = load ? load : load_simulate(finder, binary);
        Resolution found = load_look_up(load, load->order.items[0], symbol);
        const char *doubt =
            found.is_unknown ? text_concat(arena, load->missing.items[0], " was not found") : NULL;
        if (!found.provider)
            vec_push(arena, &abi->demands, (Demand){symbol->name, name, doubt});
    }
}

void traits_add_linked(Arena *arena, Abi *abi, LinkedLibraries libraries, bool is_new)
{
    Map of_parts = {0}; // an umbrella brings these together, whatever each part loads
    Map imported = {0}, askers = {0};
    Strings paths = {0};
    EACH_REF (library, libraries) {
        EACH_REF (symbol, library->file.symbols)
            if (!(symbol->flags & SYMBOL_DEFINED))
                map_add(arena, &imported, symbol->name);
            else if (is_of_split_library(&library->file))
                map_add(arena, &of_parts, symbol->name);
        vec_push(arena, &paths, library->file.path);
        // A module has no soname. Its host is not known, and may have all that it now asks for.
        if ((library->file.soname || !is_new) &&
            vec_any(library->file.symbols, symbol, may_be_demand(&symbol)))
            map_put(arena, &askers, library->file.path, (void *)library->name);
    }
    EACH_REF (library, libraries)
        add_linked_access(arena, abi, library, &imported);

    Diags ignored = {.arena = arena};
    Binaries given = {0};
    abi->has_traits =
        libraries.count && (!askers.count || binaries_read(arena, paths, &given, &ignored));
    if (!given.count)
        return;
    LibraryFinder finder = finder_open(arena, given, &ignored);
    EACH (binary, finder.given)
        if (map_get(&askers, binary->path))
            add_linked_demands(abi, &finder, binary, map_get(&askers, binary->path), &of_parts);
}
