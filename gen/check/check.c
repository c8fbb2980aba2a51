#include "check/check.h"

#include "base/path.h"
#include "base/progress.h"
#include "check/advice.h"
#include "check/checker.h"
#include "check/headers/headers.h"
#include "check/suppressions.h"
#include "graph/division.h"

enum { MOST_SOURCES = 10 };

typedef struct {
    void (*run)(const Checker *checker);
    CodeSet gives;
    unsigned needs; // CheckInput bits
    unsigned wants; // it runs without these, but then may miss a fault
} Check;

#define GIVES(name) CODE_BIT(CODE_##name)

// Where two findings can name one fault, the check for the deeper cause comes first.
static const Check checks[] = {
    {check_imported_macros, GIVES(WRONG_API_MACRO), .needs = INPUT_BUILD},
    {check_declared_macros, GIVES(WRONG_API_MACRO), .needs = INPUT_BUILD | INPUT_DECLARATIONS},
    {check_missing_exports, GIVES(MISSING_EXPORT), .needs = INPUT_SYMBOLS},
    {check_missing_imports, GIVES(MISSING_IMPORT), .needs = INPUT_BUILD},
    {check_device_calls, GIVES(CROSS_LIBRARY_DEVICE_CALL), .needs = INPUT_BUILD},
    {check_cycles, GIVES(DEPENDENCY_CYCLE), .needs = INPUT_SYMBOLS},
    {check_mutual_needs, GIVES(DEPENDENCY_CYCLE), .needs = INPUT_SYMBOLS},
    {check_undeclared_dependencies, GIVES(UNDECLARED_DEPENDENCY), .needs = INPUT_LINKS},
    {check_unresolved, GIVES(UNRESOLVED_SYMBOL), .needs = INPUT_BUILD},
    {check_loading, GIVES(MISSING_EXPORT) | GIVES(UNRESOLVED_SYMBOL), .needs = INPUT_LINKS},
    {check_sonames, GIVES(UNRESOLVED_SYMBOL), .needs = INPUT_LINKS},
    {check_mismatches, GIVES(UNRESOLVED_SYMBOL), .needs = INPUT_LINKS},
    {check_listed_exports, GIVES(MISSING_EXPORT) | GIVES(UNRESOLVED_SYMBOL), .needs = INPUT_LINKS},
    {check_duplicate_symbols, GIVES(DUPLICATE_SYMBOL), .needs = INPUT_LINKS},
    {check_type_identity, GIVES(SPLIT_TYPE_IDENTITY), .needs = INPUT_BUILD},
    {check_hosts, GIVES(MISSING_EXPORT), .needs = INPUT_LINKS},
    {check_overrides, GIVES(LOST_OVERRIDE) | GIVES(ODR_VIOLATION), .needs = INPUT_BUILD},
    {check_one_definition, GIVES(ODR_VIOLATION), .needs = INPUT_BUILD, .wants = INPUT_DECLARATIONS},
    {check_layouts, GIVES(ABI_MISMATCH), .needs = INPUT_BUILD, .wants = INPUT_DECLARATIONS},
    {check_init_order, GIVES(INIT_ORDER), .needs = INPUT_BUILD},
    {check_sections, GIVES(SPLIT_SECTION), .needs = INPUT_BUILD},
    {check_copied_data, GIVES(DUPLICATE_STATE), .needs = INPUT_BUILD},
    {check_kernels, GIVES(DUPLICATE_KERNEL), .needs = INPUT_BUILD},
    {check_shadows, GIVES(SHADOWS_SYSTEM_SYMBOL), .needs = INPUT_LINKS},
    {check_leaked_exports, GIVES(LEAKED_EXPORT), .needs = INPUT_LINKS},
    {check_static_tls, GIVES(STATIC_TLS), .needs = INPUT_BUILD},
    {check_executable_stack, GIVES(EXECUTABLE_STACK), .needs = INPUT_BUILD},
    {check_separations,
     GIVES(DUPLICATE_STATE) | GIVES(SPLIT_SECTION) | GIVES(MISSING_EXPORT) |
         GIVES(CROSS_LIBRARY_DEVICE_CALL) | GIVES(INIT_ORDER) | GIVES(LOST_OVERRIDE),
     .needs = INPUT_BUILD},

    {check_pic, GIVES(NON_PIC_OBJECT), .needs = INPUT_BUILD},
    {check_registration, GIVES(DROPPED_REGISTRATION), .needs = INPUT_BUILD},
    {check_lazy_data, GIVES(LAZY_DATA) | GIVES(DROPPED_REGISTRATION), .needs = INPUT_BUILD},
    {check_budgets, GIVES(OVER_BUDGET), .needs = INPUT_BUILD},
    {check_export_limit, GIVES(TOO_MANY_EXPORTS), .needs = INPUT_LINKS},
    {check_span, GIVES(LIBRARY_TOO_LARGE), .needs = INPUT_BUILD},
    {check_unused, GIVES(UNUSED_EXPORT) | GIVES(UNUSED_DEPENDENCY),
     .needs = INPUT_LINKS | INPUT_UNUSED},
    {check_inline_leaks, GIVES(INLINE_LEAK) | GIVES(UNRESOLVED_IN_CONSUMER),
     .needs = INPUT_BUILD | INPUT_DECLARATIONS},
    {check_offers, GIVES(UNRESOLVED_IN_CONSUMER), .needs = INPUT_BUILD | INPUT_DECLARATIONS},
    {check_lost_headers, GIVES(WRONG_API_MACRO), .needs = INPUT_BUILD | INPUT_DECLARATIONS},
    {check_unseen_classes, GIVES(WRONG_API_MACRO), .needs = INPUT_BUILD | INPUT_DECLARATIONS},
    {check_exported_tls, GIVES(EXPORTED_TLS), .needs = INPUT_BUILD | INPUT_DECLARATIONS},
    {check_duplicate_state, GIVES(DUPLICATE_STATE), .needs = INPUT_BUILD,
     .wants = INPUT_DECLARATIONS},
};

static void skip_unread_images(const Checker *checker)
{
    Findings *findings = checker->findings;
    EACH (sentence, checker->graph->model->skipped)
        findings_skip(findings, "unread files", "%s", sentence);
    EACH (node, checker->graph->nodes) {
        const Image *image = node->image;
        if (!node->is_read && node->unknown.count)
            findings_skip(findings, "unread files", "%s was not read: %s", node->name,
                          node->unknown.items[0]);
        if (image->unbuilt.count)
            findings_skip(findings, "unbuilt sources", "in %s, objects are missing for %s",
                          node->name, strings_list(checker->arena, image->unbuilt, MOST_SOURCES));
        if (image->stale.count)
            findings_skip(findings, "changed sources", "in %s, stale objects were read for %s",
                          node->name, strings_list(checker->arena, image->stale, MOST_SOURCES));
    }
}

// One entry for each reason, however many objects share it. Returns whether there is any.
static bool skip_opaque_objects(const Checker *checker)
{
    Arena *arena = checker->arena;
    Strings reasons = {0};
    Map images = {0};
    EACH (node, checker->graph->nodes) {
        EACH (unit, node->units) {
            if (!unit->object->unread)
                continue;
            strings_add(arena, &reasons, unit->object->unread);
            Strings *holders = MAP_VALUE(arena, &images, unit->object->unread, Strings);
            vec_push(arena, holders, node->name);
        }
    }
    size_t first = checker->findings->skipped.count;
    EACH (reason, reasons)
        findings_skip(checker->findings, "checks that look past the symbol table", "in %s, %s",
                      strings_list(arena, *(Strings *)map_get(&images, reason), 3), reason);
    findings_excuse_skips(checker->findings, first);
    return reasons.count > 0;
}

static void add_unparsed(const Checker *checker, Skips *skips, Code code, UnreadFiles files)
{
    EACH (file, files) {
        const char *path = path_shorten(checker->graph->model->source_dir, file.path);
        vec_push(checker->arena, skips,
                 (Skip){code_table[code].name,
                        .reason =
                            text_format(checker->arena, "cannot parse %s: %s", path, file.reason)});
    }
}

// Opens the checker's index. Returns what could not be read.
static Skips read_declarations(Checker *checker, unsigned jobs)
{
    Skips skips = {0};
    const char *problem = NULL;
    checker->index = index_open(checker->arena, checker->graph->model, jobs, &problem);
    if (checker->index) {
        add_unparsed(
            checker, &skips, CODE_INLINE_LEAK,
            header_read_public(checker->graph, checker->index, checker->inputs & INPUT_UNUSED));
        add_unparsed(checker, &skips, CODE_WRONG_API_MACRO,
                     header_read_marked(checker->graph, checker->index));
    } else {
        static const Code codes[] = {CODE_INLINE_LEAK, CODE_WRONG_API_MACRO,
                                     CODE_UNRESOLVED_IN_CONSUMER, CODE_EXPORTED_TLS};
        for (size_t i = 0; i < COUNT_OF(codes); i++)
            vec_push(checker->arena, &skips, (Skip){code_table[codes[i]].name, .reason = problem});
    }
    return skips;
}

// Runs each check whose inputs are there. Returns the codes of which no finding can have been
// missed: all their checks ran, on inputs that are not `partial`, and skipped nothing.
static CodeSet run_checks(const Checker *checker, unsigned partial)
{
    unsigned present = checker->inputs & ~(checker->index ? 0u : INPUT_DECLARATIONS);
    CodeSet searched = 0, missed = 0;
    for (const Check *check = checks; check < checks + COUNT_OF(checks); check++) {
        size_t skips = checker->findings->skipped.count;
        unsigned uses = check->needs | check->wants;
        if (!(check->needs & ~present)) {
            // Reading declarations shows progress of its own.
            Progress *progress =
                uses & present & INPUT_DECLARATIONS ? NULL : progress_start("Checking");
            check->run(checker);
            progress_finish(progress);
        }
        searched |= check->gives;
        if ((uses & ~checker->inputs) || (check->needs & partial) ||
            checker->findings->skipped.count > skips)
            missed |= check->gives;
    }
    return checker->graph->is_complete ? searched & ~missed : 0;
}

static void expect_names(const Graph *graph, Findings *findings)
{
    EACH (name, graph->names)
        findings_expect(findings, name->text);
    EACH (node, graph->nodes)
        EACH (unit, node->units)
            EACH_REF (symbol, unit->object->symbols)
                if (symbol->binding == BINDING_LOCAL)
                    findings_expect(findings, symbol->name);
}

bool check_run(const Graph *graph, CheckOptions options, Findings *findings, Diags *diags)
{
    Arena *arena = findings->arena;
    const Reach *reach = reach_compute(arena, graph);
    Checker checker = {.arena = arena,
                       .graph = graph,
                       .by_file = division_by_file(arena, graph),
                       .rules = model_rules(graph->model),
                       .reach = reach,
                       .hosting = hosting_find(arena, graph, reach),
                       .imports = imports_sort(arena, graph, reach),
                       .inputs = options.inputs,
                       .findings = findings};
    findings->root = graph->model->source_dir;
    if (checker.rules->needs_dllimport) // only there can names be MSVC's
        expect_names(graph, findings);
    skip_unread_images(&checker);
    bool lacks_code = (options.inputs & INPUT_CODE) && skip_opaque_objects(&checker);
    Skips unparsed = options.inputs & INPUT_DECLARATIONS ? read_declarations(&checker, options.jobs)
                                                         : (Skips){0};
    CodeSet searched = run_checks(&checker, (lacks_code ? INPUT_CODE : 0) |
                                                (unparsed.count ? INPUT_DECLARATIONS : 0));
    EACH (skip, unparsed)
        findings_skip(findings, skip.check, "%s", skip.reason);
    if (checker.index) {
        header_locate_findings(graph, checker.index, findings);
        header_advise(&checker);
    }
    check_see_through_unity(&checker);
    return suppressions_apply(graph->model, searched, findings, diags);
}
