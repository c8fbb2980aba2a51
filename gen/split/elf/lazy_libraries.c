// An outside library that only lazy parts use must stay off the other links, or it would load at
// start-up after all.
#include "split/elf/library.h"

typedef enum { UNUSED, USED_LAZILY, USED_EAGERLY } LibraryUsage;

// One that overrides the C library's `malloc`, say, must be there from the start.
static bool overrides_runtime(const Definition *definition)
{
    if (definition->symbol->binding != BINDING_STRONG)
        return false;
    for (const Definition *other = definition->name->definitions; other; other = other->next)
        if (other->node->is_toolchain && !other->node->is_archive)
            return true;
    return false;
}

static void note_use(Arena *arena, Map *usages, const char *name, const Graph *graph,
                     LibraryUsage usage)
{
    const Name *known = graph_find(graph, name);
    if (!known || !known->imports || !known->imports->provider)
        return;
    const Definition *provider = known->imports->provider;
    if (!node_is_outside_library(provider->node))
        return;
    LibraryUsage *noted = MAP_VALUE(arena, usages, provider->node->path, LibraryUsage);
    usage = overrides_runtime(provider) ? USED_EAGERLY : usage;
    *noted = usage > *noted ? usage : *noted;
}

static bool is_lazy(const Map *usages, const char *path)
{
    const LibraryUsage *usage = map_get(usages, path);
    return usage && *usage == USED_LAZILY;
}

// A library may count on the link for another that it does not name itself.
static bool keep_needed_by(const Graph *graph, const Node *eager, const Map *usages)
{
    bool has_kept = false;
    EACH (unit, eager->units) {
        EACH_REF (symbol, unit->object->symbols) {
            const Name *name = symbol->flags & SYMBOL_DEFINED || symbol->version
                                   ? NULL
                                   : graph_find(graph, symbol->name);
            for (const Definition *at = name ? name->definitions : NULL; at; at = at->next) {
                if (node_is_outside_library(at->node) && is_lazy(usages, at->node->path)) {
                    *(LibraryUsage *)map_get(usages, at->node->path) = USED_EAGERLY;
                    has_kept = true;
                }
            }
        }
    }
    return has_kept;
}

static Map find_usages(const ElfLibrary *library)
{
    const Job *job = library->job;
    const Graph *graph = job->link->graph;
    Map usages = {0};
    EACH_REF (member, library->members) {
        const Outline *outline = &member->outline;
        LibraryUsage usage =
            job_is_lazy(job, library_part_of(library, member)) ? USED_LAZILY : USED_EAGERLY;
        for (size_t i = 0; i < outline->globals.count; i++)
            if (!member->entities[i])
                note_use(job->arena, &usages, outline->globals.items[i].symbol.name, graph, usage);
    }
    EACH (name, job->link->node->policy.required)
        note_use(job->arena, &usages, name, graph, USED_EAGERLY);
    for (bool has_kept = true; has_kept;) {
        has_kept = false;
        EACH (edge, job->link->node->links)
            if (node_is_outside_library(edge.node) && map_get(&usages, edge.node->path) &&
                !is_lazy(&usages, edge.node->path))
                has_kept |= keep_needed_by(graph, edge.node, &usages);
    }
    return usages;
}

void lazy_libraries_drop(ElfLibrary *library)
{
    const Job *job = library->job;
    if (job->eager_count == job->parts.count)
        return;
    Map usages = find_usages(library), dropped = {0};
    EACH (input, job->link->inputs.files)
        if (input.written && is_lazy(&usages, input.path))
            map_add(job->arena, &dropped, input.written);
    LinkArguments kept = {0};
    EACH_REF (argument, library->eager_link->line.arguments)
        if (!link_argument_is_input(argument) || !map_get(&dropped, argument->value))
            vec_push(job->arena, &kept, *argument);
    library->eager_link = merged_link_with(job->arena, job->link, kept);
}
