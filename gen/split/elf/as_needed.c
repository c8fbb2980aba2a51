// Under --as-needed, a linker keeps a library according to what is undefined when it comes. A part
// has only some of the objects, and all in one place, so its link is told what the rehearsal found.
#include "split/elf/library.h"

// The path of the user's shared library that an argument names, or NULL.
static const char *library_of(const MergedLink *link, const LinkArgument *argument)
{
    if (!link_argument_is_input(argument) || merged_link_carries(link, argument))
        return NULL;
    for (size_t i = 0; i < link->inputs.files.count; i++) {
        const Node *node = merged_link_edge(link, i)->node;
        if (text_equal(link->inputs.files.items[i].written, argument->value) &&
            node_is_outside_library(node) && node->units.count)
            return node->path;
    }
    return NULL;
}

// A library that is named twice stays at the place which gives the order of `needed`.
static LinkArguments keep_needed(Arena *arena, const MergedLink *link)
{
    Map arguments = {0}; // by library
    EACH_REF (argument, link->line.arguments) {
        const char *path = library_of(link, argument);
        if (path)
            map_put(arena, &arguments, path, argument);
    }
    Strings needed = {0};
    EACH (path, link->inputs.choices.libraries)
        if (map_get(&arguments, path))
            vec_push(arena, &needed, path);

    LinkArguments kept = {0};
    EACH_REF (argument, link->line.arguments) {
        const char *path = library_of(link, argument);
        if (path && !(needed.count && text_equal(path, needed.items[0])))
            continue;
        vec_push(arena, &kept, *argument);
        needed = vec_from(needed, path != NULL);
    }
    EACH (path, needed) // a group has come round to them again
        vec_push(arena, &kept, *(LinkArgument *)map_get(&arguments, path));
    return kept;
}

// A part would drop a library that only another part uses, and the first must name them all.
static LinkArguments force_libraries(Arena *arena, const MergedLink *link, LinkArguments arguments)
{
    LinkLine before = link_line_parse_flags(arena, STRINGS("-Wl,--push-state,--no-as-needed"), "."),
             after = link_line_parse_flags(arena, STRINGS("-Wl,--pop-state"), ".");
    LinkArguments forced = {0};
    EACH (argument, arguments) {
        bool is_library = library_of(link, &argument);
        if (is_library)
            vec_append(arena, &forced, before.arguments);
        vec_push(arena, &forced, argument);
        if (is_library)
            vec_append(arena, &forced, after.arguments);
    }
    return forced;
}

void as_needed_settle(ElfLibrary *library)
{
    Arena *arena = library->job->arena;
    const MergedLink *link = library->eager_link = library->lazy_link = library->job->link;
    if (!link->inputs.choices.are_known)
        return;
    LinkArguments kept = keep_needed(arena, link);
    library->eager_link = library->lazy_link = merged_link_with(arena, link, kept);
    // lld also drops those that only dead code uses, which the first part's link then finds.
    if (link->node->linker != LINKER_LOOKS_BACK || !link->node->policy.drops_dead_code)
        library->eager_link = merged_link_with(arena, link, force_libraries(arena, link, kept));
}
