#include "check/check.h"

#include "base/progress.h"
#include "check/advice.h"
#include "check/checker.h"
#include "check/headers.h"
#include "check/suppressions.h"

enum { MOST_SOURCES = 10 };

static void skip_unread_images(const Checker *checker)
{
    Findings *findings = checker->findings;
    EACH (node, checker->graph->nodes) {
        const Image *image = node->image;
        if (!node->is_read && node->unknown.count)
            findings_skip(findings, "all checks", "%s was not read: %s", node->name,
                          node->unknown.items[0]);
        if (image->unbuilt.count)
            findings_skip(findings, "all checks", "in %s, objects are missing for %s", node->name,
                          advice_list(checker->arena, image->unbuilt, MOST_SOURCES));
        if (image->stale.count)
            findings_skip(findings, "all checks", "in %s, stale objects were read for %s",
                          node->name, advice_list(checker->arena, image->stale, MOST_SOURCES));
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
            void **slot = map_slot(arena, &images, unit->object->unread);
            if (!*slot) {
                *slot = NEW(arena, Strings);
                vec_push(arena, &reasons, unit->object->unread);
            }
            vec_push(arena, (Strings *)*slot, node->name);
        }
    }
    EACH (reason, reasons)
        findings_skip(checker->findings, "checks that look past the symbol table", "in %s, %s",
                      advice_list(arena, *(Strings *)map_get(&images, reason), 3), reason);
    return reasons.count > 0;
}

// Whether this run would have made every finding of the code.
static bool was_searched(const Checker *checker, CheckOptions options, bool saw_code, Code code)
{
    if (!checker->graph->is_complete)
        return false;
    bool saw_all = !checker->findings->skipped.count;
    switch (code) {
    case CODE_WRONG_API_MACRO:
    case CODE_INLINE_LEAK:
        return options.headers && saw_all;
    case CODE_DUPLICATE_STATE:
        return options.headers && saw_code;
    case CODE_UNUSED_EXPORT:
    case CODE_UNUSED_DEPENDENCY:
        return options.unused;
    case CODE_REMOVED_EXPORT:
    case CODE_CHANGED_EXPORT:
    case CODE_STALE_SUPPRESSION:
        return false;
    case CODE_UNRESOLVED_SYMBOL:
        return saw_all;
    case CODE_MISSING_IMPORT:
    case CODE_NON_PIC_OBJECT:
    case CODE_CROSS_LIBRARY_DEVICE_CALL:
    case CODE_OVER_BUDGET:
    case CODE_SPLIT_TYPE_IDENTITY:
    case CODE_DROPPED_REGISTRATION:
    case CODE_LIBRARY_TOO_LARGE:
        return saw_code;
    default:
        return true;
    }
}

bool check_run(const Graph *graph, CheckOptions options, Findings *findings, Diags *diags)
{
    Arena *arena = findings->arena;
    Checker checker = {
        arena,          graph, reach_compute(arena, graph), findings, model_rules(graph->model),
        options.headers};
    findings->root = graph->model->source_dir;
    Progress *progress = progress_start("Checking");
    skip_unread_images(&checker);
    bool saw_code = !skip_opaque_objects(&checker);
    check_imports(&checker);
    check_listed_exports(&checker);
    check_copies(&checker);
    check_pic(&checker);
    check_registration(&checker);
    check_budgets(&checker);
    if (options.unused)
        check_unused(&checker);
    progress_finish(progress);
    if (options.headers)
        check_headers(graph, options.jobs, findings);
    check_see_through_unity(&checker);
    bool searched[CODE_COUNT];
    for (Code code = 0; code < CODE_COUNT; code++)
        searched[code] = was_searched(&checker, options, saw_code, code);
    return suppressions_apply(graph->model, searched, findings, diags);
}
