// Imports that have a provider, and cannot reach it.
#include "check/advice.h"
#include "check/checker.h"

// NULL if the finding has been worded already.
static Finding *report(const Checker *checker, Code code, const Import *import)
{
    Finding *finding = findings_add_about(checker->findings, code, import->provider);
    finding_add_import(checker->findings, finding, import);
    return finding->message ? NULL : finding;
}

static void advise_own_macro(Arena *arena, Finding *finding)
{
    const char *macro = advice_macro(finding->definition);
    finding->help = macro ? text_concat(arena, "declare it with ", macro)
                          : "declare it without another image's macro";
    finding->is_fixable = macro != NULL;
}

// Its user saw dllimport and its definition no dllexport: the macro is some other image's.
static bool shows_wrong_macro(const Import *import)
{
    return import->provider->exposure == HIDDEN_IN_OBJECT && (import->flags & SYMBOL_DLLIMPORT);
}

// Code may define `__imp_x` by hand, to serve both kinds of reference.
static bool provides_import_slot(const Definition *definition)
{
    return vec_any(definition->unit->object->symbols, symbol,
                   (symbol.flags & SYMBOL_DEFINED) && (symbol.flags & SYMBOL_DLLIMPORT));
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
        advise_own_macro(checker->arena, finding);
    }
}

void check_imported_macros(const Checker *checker)
{
    EACH (import, checker->imports.hidden) {
        Finding *finding =
            shows_wrong_macro(import) ? report(checker, CODE_WRONG_API_MACRO, import) : NULL;
        if (!finding)
            continue;
        finding->message = text_format(
            checker->arena, "%s imports %s, but %s compiles it with another image's macro, or none",
            import->node->name, finding->name, finding->image);
        advise_own_macro(checker->arena, finding);
    }
    EACH (node, checker->graph->nodes)
        if (!node->is_archive && checker->rules->needs_dllimport)
            check_self_imports(checker, node);
}

bool exports_is_missing(const Checker *checker, const Definition *definition)
{
    return vec_any(checker->imports.hidden, import,
                   import->provider == definition && !shows_wrong_macro(import));
}

// For libraries that are only supposed, and have no build files or macros to speak of.
static void describe_supposed(Arena *arena, Finding *finding, const Import *import)
{
    bool is_exported = import->provider->exposure == EXPORTED;
    finding->message = text_format(arena,
                                   is_exported ? "%s declares %s hidden, so it could not use %s's"
                                               : "%s uses %s, which %s would not export",
                                   import->node->name, finding->name, finding->image);
    finding->help = is_exported
                        ? "use the exported declaration, or put the two in one library"
                        : "add an export macro to the declaration, or put the two in one library";
}

static void describe_hidden(const Checker *checker, Finding *finding, const Import *import)
{
    Arena *arena = checker->arena;
    const char *user = import->node->name, *image = finding->image;
    bool is_kernel = import->provider->flags & SYMBOL_KERNEL;
    if (import->provider->exposure == EXPORTED) {
        finding->message = text_format(arena, "%s declares %s hidden, so it cannot use %s's", user,
                                       finding->name, image);
        finding->help =
            is_kernel
                ? "nvcc hides a kernel unless told otherwise: put the macro on every declaration "
                  "of it"
                : "use the exported declaration, outside any `#pragma GCC visibility push(hidden)`";
        return;
    }
    finding->message =
        text_format(arena, "%s %s %s, which %s does not export", user,
                    is_kernel ? "launches the kernel" : "uses", finding->name, image);
    advice_export(arena, finding, checker->graph->model);
    if (is_kernel)
        finding_note(checker->findings, finding,
                     "an exported host function in %s that launches the kernel would do too",
                     image);
}

static void report_private_kernel(const Checker *checker, const Import *import, const Unit *unit)
{
    Finding *finding =
        findings_add(checker->findings, CODE_MISSING_EXPORT, import->name->text, unit->home->name);
    finding_add_import(checker->findings, finding, import);
    if (finding->message)
        return;
    finding->defined_in = unit->label;
    finding->message = text_format(
        checker->arena, "%s launches the kernel %s, which nvcc keeps private to its source in %s",
        import->node->name, finding->name, finding->image);
    finding->help =
        "launch it from an exported function in that source; or compile both sources with "
        "`-static-global-template-stub=false`, and export the kernel";
}

void check_missing_exports(const Checker *checker)
{
    EACH (import, checker->imports.hidden) {
        bool has_wrong_macro = findings_find(checker->findings, CODE_WRONG_API_MACRO,
                                             import->name->text, import->provider->node->name);
        Finding *finding =
            report(checker, has_wrong_macro ? CODE_WRONG_API_MACRO : CODE_MISSING_EXPORT, import);
        if (finding && import->node->image->infers_links)
            describe_supposed(checker->arena, finding, import);
        else if (finding)
            describe_hidden(checker, finding, import);
    }
    EACH (import, checker->imports.unresolved) {
        const Unit *holder = map_get(&checker->imports.private_kernels, import->name->text);
        if (holder)
            report_private_kernel(checker, import, holder);
    }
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

void check_missing_imports(const Checker *checker)
{
    EACH (import, checker->imports.data)
        check_data_import(checker, import);
}

void check_device_calls(const Checker *checker)
{
    EACH (import, checker->imports.device_calls) {
        Finding *finding = report(checker, CODE_CROSS_LIBRARY_DEVICE_CALL, import);
        if (!finding)
            continue;
        finding->message = text_format(checker->arena, "device code in %s uses %s, which is in %s",
                                       import->node->name, finding->name, finding->image);
        finding->help = text_format(checker->arena,
                                    "device code is linked image by image: move %s into %s, or "
                                    "define it in a header or a static library",
                                    finding->defined_in, import->node->name);
    }
}
