// The umbrella finds the parts through $ORIGIN, which the merged library's run path may not have.
// Other libraries must not be looked for that way: a neighbour would win over the right copy, and
// any run path turns off the RPATH that a library inherits from the program.
//
// So the umbrella names only parts. The first part, which the loader reads next, names all that the
// merged library would, with the user's run path. The rest then find those already loaded.
#include "split/elf/library.h"

typedef struct {
    Map seen; // the outside libraries, by path
    Buffer declarations, statements;
} UsesText;

// The definition in an outside library that satisfies an import, or NULL.
static const Definition *provider_of(const MergedLink *link, const char *import)
{
    const Name *name = graph_find(link->graph, import);
    const Definition *provider = name && name->imports ? name->imports->provider : NULL;
    return provider && !provider->node->is_archive ? provider : NULL;
}

static void note_import(const ElfLibrary *library, UsesText *uses, const Placeholder *symbol)
{
    const MergedLink *link = library->job->link;
    Arena *arena = library->job->arena;
    if (placeholder_is_weak(symbol) || placeholder_is_thread_local(symbol))
        return;
    const Definition *provider =
        provider_of(link, link_policy_redirect(arena, &link->node->policy, symbol->name));
    if (!provider || !map_add(arena, &uses->seen, provider->node->path))
        return;
    // A function's address would be bound at load time, when an older library may lack it.
    bool is_called = provider->symbol->kind == SYMBOL_FUNCTION;
    buffer_printf(&uses->declarations, "extern char use%zu%s __asm__(%s);\n", uses->seen.count,
                  is_called ? "(void)" : "[]", text_c_literal(arena, symbol->name));
    buffer_printf(&uses->statements, "    *sum += use%zu%s;\n", uses->seen.count,
                  is_called ? "()" : "[0]");
}

static bool opens_libraries(const Placeholder *symbol)
{
    return strings_contain(STRINGS("dlopen", "dlmopen"), symbol->name);
}

void search_arrange(ElfLibrary *library)
{
    const Job *job = library->job;
    if (!merged_link_has_filters(library->job->link))
        return;
    UsesText uses = {.declarations.arena = job->arena, .statements.arena = job->arena};
    for (size_t part = 0; part < job->parts.count; part++)
        library->parts[part].searches = part == 0 || job_is_lazy(job, part);
    EACH_REF (member, library->members) {
        const Outline *outline = &member->outline;
        uint32_t part = library_part_of(library, member);
        for (size_t i = 0; i < outline->globals.count && !job_is_lazy(job, part); i++) {
            const Placeholder *symbol = &outline->globals.items[i].symbol;
            if (member->entities[i] || symbol->storage ||
                !member->is_live[outline->section_count + i])
                continue;
            library->parts[part].searches |= opens_libraries(symbol);
            note_import(library, &uses, symbol);
        }
    }
    // One use of each library leaves --as-needed to the real linker. An export is never collected.
    const char **source = &library->parts[0].sources.items[0];
    *source = text_format(job->arena,
                          "%s\n%svoid uses(int *) PRIVATE(uses);\nvoid uses(int *sum)\n{\n%s}\n",
                          *source, buffer_text(&uses.declarations), buffer_text(&uses.statements));
}

const MergedLink *search_umbrella_link(const ElfLibrary *library)
{
    const MergedLink *link = library->eager_link;
    Arena *arena = library->job->arena;
    if (!merged_link_has_filters(link))
        return link;
    LinkArguments bare = {0};
    EACH_REF (argument, link->line.arguments)
        if (!link_argument_is_input(argument) || merged_link_carries(link, argument))
            vec_push(arena, &bare, *argument);
    // The parts would inherit an old-style RPATH.
    Strings flags =
        STRINGS("-nostdlib", "-Wno-unused-command-line-argument", "-Wl,--enable-new-dtags");
    vec_append(arena, &bare, link_line_parse_flags(arena, flags, link->folder).arguments);
    return merged_link_with(arena, link, bare);
}

// A program still exports what such an import names, but does not record the library that has it.
void search_loosen_imports(const ElfLibrary *library, ElfInterface *interface)
{
    const MergedLink *link = library->job->link;
    if (!merged_link_has_filters(link))
        return;
    EACH_REF (symbol, interface->symbols)
        if (!symbol->storage && (strchr(symbol->name, '@') || provider_of(link, symbol->name)))
            *symbol = placeholder_optional_like(
                symbol, placeholder_plain_name(library->job->arena, symbol));
}
