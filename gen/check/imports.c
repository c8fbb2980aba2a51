// Sorts every import into sound, hidden, not linked, or not defined, and reports the hidden ones.
#include "check/advice.h"
#include "check/checker.h"

static bool any_use_has(const Import *import, unsigned flag)
{
    EACH (use, import->uses)
        if (use.symbol->flags & flag)
            return true;
    return false;
}

static Finding *report(const Checker *checker, Code code, const Import *import)
{
    Finding *finding = findings_add_about(checker->findings, code, import->provider);
    finding_add_import(checker->findings, finding, import);
    return finding->message ? NULL : finding;
}

static const char *advise_own_macro(Arena *arena, const Definition *definition)
{
    const char *macro = advice_macro(definition);
    return macro ? text_format(arena, "declare it with %s, or run `cleave fix`", macro)
                 : "declare it without another image's macro";
}

static void report_hidden(const Checker *checker, const Import *import)
{
    Arena *arena = checker->arena;
    const Definition *provider = import->provider;
    const char *user = import->node->name, *image = provider->node->name;
    // Its user saw dllimport and its definition no dllexport: the macro is some other image's.
    if (provider->exposure == HIDDEN_IN_OBJECT && any_use_has(import, SYMBOL_DLLIMPORT)) {
        Finding *finding = report(checker, CODE_WRONG_API_MACRO, import);
        if (finding) {
            finding->message = text_format(
                arena, "%s imports %s, but %s compiles it with another image's macro, or none",
                user, finding->name, image);
            finding->help = advise_own_macro(arena, provider);
        }
        return;
    }
    Finding *finding = report(checker, CODE_MISSING_EXPORT, import);
    if (!finding)
        return;
    bool is_kernel = provider->flags & SYMBOL_KERNEL;
    finding->message =
        text_format(arena, "%s %s %s, which %s does not export", user,
                    is_kernel ? "launches the kernel" : "uses", finding->name, image);
    finding->help = advice_export(arena, checker->graph->model, provider);
    if (is_kernel)
        finding_note(checker->findings, finding,
                     "an exported host function in %s that launches the kernel would do too",
                     image);
}

static void report_declared_hidden(const Checker *checker, const Import *import)
{
    Finding *finding = report(checker, CODE_MISSING_EXPORT, import);
    if (!finding)
        return;
    finding->message = text_format(checker->arena, "%s declares %s hidden, so it cannot use %s's",
                                   import->node->name, finding->name, import->provider->node->name);
    finding->help =
        import->provider->flags & SYMBOL_KERNEL
            ? "nvcc hides a kernel unless told otherwise: put the macro on every declaration of it"
            : "use the exported declaration, outside any `#pragma GCC visibility push(hidden)`";
}

// MinGW's class tables, and a DLL with no macros at all, rely on its run-time relocations.
static bool needs_import_slot(const Definition *definition)
{
    return definition->symbol->kind == SYMBOL_DATA && !definition->node->exports_all &&
           !text_starts(definition->name->text, "_ZT");
}

static void check_data_import(const Checker *checker, const Import *import)
{
    Arena *arena = checker->arena;
    EACH (use, import->uses) {
        if ((use.symbol->flags & SYMBOL_DLLIMPORT) || use.unit->object->unread)
            continue;
        Finding *finding =
            findings_add_about(checker->findings, CODE_MISSING_IMPORT, import->provider);
        finding_add_user(checker->findings, finding, import->node->name, use.unit->label);
        if (finding->message)
            continue;
        const char *macro = advice_macro(import->provider);
        finding->message = text_format(arena, "%s uses %s, which is data of %s, without dllimport",
                                       import->node->name, finding->name, finding->image);
        finding->help = text_format(arena, "add %s to the declaration that %s sees",
                                    macro ? macro : "__declspec(dllimport)", use.unit->label);
    }
}

static void report_device_call(const Checker *checker, const Import *import)
{
    Finding *finding = report(checker, CODE_CROSS_LIBRARY_DEVICE_CALL, import);
    if (!finding)
        return;
    finding->message = text_format(checker->arena, "device code in %s uses %s, which is in %s",
                                   import->node->name, finding->name, finding->image);
    finding->help = text_format(checker->arena,
                                "device code is linked image by image: move %s into %s, or define "
                                "it in a header or a static library",
                                finding->defined_in, import->node->name);
}

// nvcc gives a device variable a host shadow of the same name, which no macro can help either.
static bool shadows_device_import(const Checker *checker, const Import *import)
{
    const Name *name = map_get(&checker->graph->device_names, import->name->text);
    for (const Import *at = name ? name->imports : NULL; at; at = at->next)
        if (at->node == import->node)
            return !(import->provider->flags & SYMBOL_KERNEL);
    return false;
}

// Whether the import is meant to bind to the program that loads its image.
static bool is_from_host(const Checker *checker, const Import *import)
{
    const Node *host = import->provider->node;
    const RootSet *roots = checker->reach->declared;
    return node_is_program(host) && !node_is_program(import->node) &&
           (import->linked || import->allowed || import->node->image->allows_undefined) &&
           roots_meet(roots[host->index], roots[import->node->index]);
}

static void check_provider(const Checker *checker, const Import *import)
{
    const Definition *provider = import->provider;
    bool can_export = node_is_shared(provider->node) || is_from_host(checker, import);
    if (!can_export || shadows_device_import(checker, import))
        return;
    if (provider->exposure != EXPORTED)
        report_hidden(checker, import);
    else if (any_use_has(import, SYMBOL_INTERNAL))
        report_declared_hidden(checker, import);
    else if (checker->rules->needs_dllimport && needs_import_slot(provider))
        check_data_import(checker, import);
}

// Code may define `__imp_x` by hand, to serve both kinds of reference.
static bool provides_import_slot(const Definition *definition)
{
    EACH (symbol, definition->unit->object->symbols)
        if ((symbol.flags & SYMBOL_DEFINED) && (symbol.flags & SYMBOL_DLLIMPORT))
            return true;
    return false;
}

// An image that imports its own definition was compiled with the wrong macro, or without its
// define.
static void check_self_imports(const Checker *checker, const Node *node)
{
    EACH (definition, node->definitions) {
        if (!(definition->flags & SYMBOL_DLLIMPORT) || !definition->unit->source ||
            definition->symbol->binding != BINDING_STRONG || provides_import_slot(definition))
            continue;
        Finding *finding = findings_add_about(checker->findings, CODE_WRONG_API_MACRO, definition);
        finding_add_user(checker->findings, finding, node->name, NULL);
        if (finding->message)
            continue;
        finding->message = text_format(checker->arena, "%s imports %s, which it defines itself",
                                       node->name, finding->name);
        finding->help = advise_own_macro(checker->arena, definition);
    }
}

typedef struct {
    Imports unlinked, unresolved;
} Leftovers;

// What is allowed to stay undefined is still a fault if its one definition is known to be hidden.
static void check_allowed(const Checker *checker, const Import *import)
{
    const Definition *provider = import->provider;
    if (!provider || provider->unit->home != provider->node || import->name->on_device)
        return;
    for (const Definition *at = import->name->definitions; at; at = at->next)
        if (at->exposure == EXPORTED && !import->linked)
            return;
    if (import->linked || provider->symbol->binding == BINDING_STRONG)
        check_provider(checker, import);
}

// A library that is linked without `-z defs` may leave a name to the programs that load it. That is
// a fault only if one of them cannot provide it, or if it belongs to a library that should be
// linked.
static bool is_left_to_programs(const Checker *checker, const Import *import)
{
    const Node *node = import->node;
    const Definition *provider = import->provider;
    if (!node->image->allows_undefined || import->linked || import->name->on_device)
        return false;
    if (provider && provider->exposure == EXPORTED && node->image->kind == KIND_SHARED &&
        provider->node->image->kind == KIND_SHARED)
        return false;
    const Reach *reach = checker->reach;
    RootSet served = roots_empty(checker->arena, reach);
    for (const Definition *at = import->name->definitions; at; at = at->next)
        if (at->exposure == EXPORTED)
            roots_add(served, reach->declared[at->node->index]);
    const Target *failing =
        roots_pick(reach, reach->declared[node->index], reach->programs, served);
    const Node *program =
        failing ? checker->graph->nodes.items[failing->images.items[0]->index] : NULL;
    return !program || !program->links_are_whole || program->unknown.count;
}

static void check_node(const Checker *checker, const Node *node, Leftovers *leftovers)
{
    bool in_doubt = !node->links_are_whole;
    size_t unjudged = 0;
    EACH (import, node->imports) {
        const Definition *provider = import->provider;
        if (import->optional)
            continue;
        if (import->allowed || is_left_to_programs(checker, import)) {
            check_allowed(checker, import);
        } else if (!import->linked && (in_doubt || (node->unknown.count && !provider))) {
            unjudged++;
        } else if (!provider) {
            vec_push(checker->arena, &leftovers->unresolved, import);
        } else if (import->name->on_device && !provider->node->is_archive) {
            report_device_call(checker, import);
        } else {
            check_provider(checker, import);
            bool is_hidden_by_host =
                provider->exposure != EXPORTED && is_from_host(checker, import);
            if (!import->linked && !is_hidden_by_host)
                vec_push(checker->arena, &leftovers->unlinked, import);
        }
    }
    const char *code = code_table[CODE_UNRESOLVED_SYMBOL].name;
    if (unjudged && in_doubt)
        findings_skip(checker->findings, code,
                      "%s, or an image that it links, was not read in full", node->name);
    else if (unjudged)
        findings_skip(checker->findings, code,
                      "%s needs %zu symbol%s that may be in what was not read: %s", node->name,
                      unjudged, text_plural(unjudged),
                      strings_join(checker->arena, node->unknown, "; "));
    else if (node->lacks_library)
        findings_skip(checker->findings, "outside libraries", "%s cannot link as it stands: %s",
                      node->name, strings_join(checker->arena, node->unknown, "; "));
}

void check_imports(const Checker *checker)
{
    Leftovers leftovers = {0};
    EACH (node, checker->graph->nodes) {
        if (!node->is_read || node->is_archive)
            continue;
        check_node(checker, node, &leftovers);
        if (checker->rules->needs_dllimport)
            check_self_imports(checker, node);
    }
    check_dependencies(checker, leftovers.unlinked);
    check_unresolved(checker, leftovers.unresolved);
}
