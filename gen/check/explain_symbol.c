#include "check/explain_symbol.h"

#include "base/lists.h"
#include "base/size.h"
#include "base/spelling.h"
#include "check/advice.h"
#include "check/headers/headers.h"
#include "graph/pattern.h"
#include "obj/cxx_readable.h"
#include "obj/demangle.h"

enum { MOST_SYMBOLS = 50, MOST_SOURCES = 4 };

static bool concerns_project(const Name *name)
{
    for (const Definition *at = name->definitions; at; at = at->next)
        if (at->node->image)
            return true;
    return name->imports != NULL;
}

static const char *describe_exposure(const Definition *definition)
{
    static const char *const words[] = {
        [EXPORTED] = "exported",
        [HIDDEN_IN_OBJECT] = "not exported",
        [HIDDEN_IN_ARCHIVE] = "not exported: it comes from a static library",
        [HIDDEN_BY_SCRIPT] = "not exported: the version script hides it",
        [HIDDEN_BY_LIST] = "not exported: the export list leaves it out",
    };
    if (definition->name->on_device)
        return "in device code";
    return definition->node->is_archive ? "in an archive" : words[definition->exposure];
}

static void print_definition(Buffer *out, const Definition *definition)
{
    const Symbol *symbol = definition->symbol;
    if (!definition->node->image) {
        buffer_printf(out, "  defined in  %s, outside the project\n", definition->node->name);
        return;
    }
    buffer_printf(out, "  defined in  %s (%s): ", definition->node->name, definition->unit->label);
    buffer_add(out, symbol->binding == BINDING_WEAK ? "weak " : "");
    buffer_add(out, symbol->kind == SYMBOL_FUNCTION  ? "function"
                    : symbol->kind == SYMBOL_UNKNOWN ? "symbol"
                                                     : "data");
    if (symbol->size)
        buffer_printf(out, ", %s", size_format(out->arena, symbol->size));
    buffer_printf(out, ", %s\n", describe_exposure(definition));
}

static void print_binding(Buffer *out, const Import *import)
{
    const Definition *provider = import->provider;
    if (!provider)
        buffer_add(out, import->optional  ? "optional"
                        : import->allowed ? "left to the linker or loader"
                                          : "unresolved");
    else
        buffer_printf(out, "from %s%s%s", provider->node->name,
                      provider->exposure == EXPORTED ? "" : ", which does not export it",
                      import->linked ? "" : " (not a dependency)");
}

static bool refers_to(const Unit *unit, const Name *name)
{
    EACH_REF (symbol, unit->object->symbols)
        if (!(symbol->flags & SYMBOL_DEFINED) && text_equal(symbol->name, name->text))
            return true;
    return false;
}

// Uses within an image are no imports, so the graph does not list them.
static void print_inner_uses(Buffer *out, const Definition *definition)
{
    Strings sources = {0};
    EACH (unit, definition->node->units)
        if (definition->node->image && refers_to(unit, definition->name))
            vec_push(out->arena, &sources, unit->label);
    if (sources.count)
        buffer_printf(out, "  used by     %s (%s): its own\n", definition->node->name,
                      strings_list(out->arena, sources, MOST_SOURCES));
}

static void print_import(Buffer *out, const Import *import)
{
    Strings sources = {0};
    EACH (use, import->uses)
        vec_push(out->arena, &sources, use.unit->label);
    buffer_printf(out, "  used by     %s (%s): ", import->node->name,
                  sources.count ? strings_list(out->arena, sources, MOST_SOURCES) : "its link");
    print_binding(out, import);
    buffer_add_char(out, '\n');
}

static void print_name(Buffer *out, const Name *name, const char *demangled, Place place)
{
    // The graph's lists run from dependents to dependencies, and read better the other way.
    VEC(const Definition *) definitions = {0};
    VEC(const Import *) imports = {0};
    for (const Definition *at = name->definitions; at; at = at->next)
        vec_push(out->arena, &definitions, at);
    for (const Import *at = name->imports; at; at = at->next)
        vec_push(out->arena, &imports, at);

    buffer_printf(out, "%s\n", demangled);
    if (!text_equal(demangled, name->text))
        buffer_printf(out, "  symbol      %s\n", name->text);
    if (place.file)
        buffer_printf(out, "  declared at %s:%u\n", place.file, place.line);
    for (size_t i = definitions.count; i--;)
        print_definition(out, definitions.items[i]);
    for (size_t i = definitions.count; i--;)
        print_inner_uses(out, definitions.items[i]);
    for (size_t i = imports.count; i--;)
        print_import(out, imports.items[i]);
    if (!imports.count)
        buffer_add(out, "  no other image uses it\n");
}

// As typed; in any scope; after a return type; with template arguments or an ABI tag. The first of
// those forms that matches anything is the one meant. Returns positions in the lists.
static Numbers find_matches(Arena *arena, Strings mangled, Strings demangled, const char *query)
{
    Strings forms = STRINGS("@", "*::@", "* @", "@<*", "*::@<*", "* @<*", "@[*", "*::@[*");
    Numbers found = {0};
    for (size_t form = 0; form < forms.count && !found.count; form++) {
        const char *pattern = text_replace(arena, forms.items[form], "@", query);
        for (uint32_t i = 0; i < mangled.count; i++)
            if (pattern_matches(pattern, mangled.items[i], demangled.items[i]))
                vec_push(arena, &found, i);
    }
    return found;
}

// Without libclang, each is declared NOWHERE.
static void locate(Arena *arena, const Graph *graph, PlaceQuery *wanted, size_t count,
                   unsigned jobs)
{
    const char *problem;
    Index *index = index_open(arena, graph->model, jobs, &problem);
    if (index) {
        header_read_public(graph, index, false);
        header_locate(graph, index, wanted, count);
    }
}

bool explain_symbol(const Graph *graph, const char *query, unsigned jobs, Buffer *out,
                    const char **nearest)
{
    Arena *arena = out->arena;
    VEC(const Name *) names = {0};
    Strings mangled = {0};
    EACH (name, graph->names) {
        if (concerns_project(name)) {
            vec_push(arena, &names, name);
            vec_push(arena, &mangled, name->text);
        }
    }
    Strings demangled = demangle_all(arena, mangled);
    Numbers found = find_matches(arena, mangled, demangled, query);
    if (!found.count) {
        EACH_REF (name, demangled)
            *name = cxx_readable_stem(arena, *name);
        *nearest = spelling_nearest(query, demangled);
        return false;
    }
    size_t shown = found.count < MOST_SYMBOLS ? found.count : MOST_SYMBOLS;
    PlaceQuery declared[MOST_SYMBOLS];
    for (size_t i = 0; i < shown; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): what was found is among them
        declared[i] = (PlaceQuery){.symbol = mangled.items[found.items[i]]};
    locate(arena, graph, declared, shown, jobs);
    for (size_t i = 0; i < shown; i++) {
        buffer_add(out, i ? "\n" : "");
        print_name(out, names.items[found.items[i]], demangled.items[found.items[i]],
                   declared[i].place);
    }
    if (shown < found.count)
        buffer_printf(out, "\n%zu more symbols match\n", found.count - shown);
    return true;
}
