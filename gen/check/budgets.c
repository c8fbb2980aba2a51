#include <inttypes.h>

#include "base/size.h"
#include "check/advice.h"
#include "check/checker.h"
#include "check/limits.h"

static Finding *report(const Checker *checker, Code code, const Node *node, const char *message)
{
    Finding *finding = findings_add(checker->findings, code, "", node->name);
    finding->location = advice_place(node);
    if (finding->message)
        finding_note(checker->findings, finding, "%s", message);
    else
        finding->message = message;
    return finding;
}

static uint64_t size_of(const Unit *unit)
{
    return sections_total(unit->object->sizes);
}

static void note_contents(const Checker *checker, Finding *finding, const Node *node)
{
    Arena *arena = checker->arena;
    const Unit *largest = node->units.items[0];
    EACH (unit, node->units)
        largest = size_of(unit) > size_of(largest) ? unit : largest;
    const uint64_t *sizes = node->sizes;
    finding_note(checker->findings, finding,
                 "code %s, data %s%s%s; the largest source is %s, at %s",
                 size_format(arena, sizes[SECTION_CODE]), size_format(arena, sizes[SECTION_DATA]),
                 sizes[SECTION_GPU] ? ", GPU binaries " : "",
                 sizes[SECTION_GPU] ? size_format(arena, sizes[SECTION_GPU]) : "", largest->label,
                 size_format(arena, size_of(largest)));
}

// Whatever is at least a tenth of the image, and costs less than a split, comes first.
static const char *advise_size(const Checker *checker, const Node *node, Code code, uint64_t size)
{
    Arena *arena = checker->arena;
    bool can_reach_further = code == CODE_LIBRARY_TOO_LARGE && checker->rules->has_code_models &&
                             text_equal(checker->graph->model->platform.arch, "x86_64");
    Strings remedies = {0};
    if (node->sizes[SECTION_GPU] > size / 10) {
        vec_push(arena, &remedies,
                 "compress the GPU binaries (`-Xfatbin -compress-all`), or build for fewer "
                 "architectures");
        if (can_reach_further)
            vec_push(arena, &remedies, "move them out of the way with `nvcc --host-linker-script`");
    }
    if (can_reach_further && node->sizes[SECTION_DATA] > size / 10)
        vec_push(arena, &remedies,
                 "compile with `-mcmodel=medium`, which lifts the limit from large data");
    const Target *target = node->image->target;
    vec_push(arena, &remedies,
             target->kind == KIND_SHARED
                 ? text_format(arena, "split it: `cleave plan %s`", target->name)
                 : "move some of it into a shared library");
    return strings_join(arena, remedies, "; or ");
}

static const char *advise_exports(Arena *arena, const Node *node, uint64_t limit)
{
    return text_format(arena,
                       "export less (`cleave check --unused` lists candidates); or split it: "
                       "`cleave plan %s --max-exports %" PRIu64 "`",
                       node->image->target->name, limit);
}

static void check_budget(const Checker *checker, const Node *node)
{
    Headroom headroom = limits_measure(checker->graph, node);
    Arena *arena = checker->arena;
    Budget budget = node->image->budget;
    if (budget.size && headroom.size > budget.size) {
        Finding *finding = report(checker, CODE_OVER_BUDGET, node,
                                  text_format(arena, "%s is %s, which is %s over its budget of %s",
                                              node->name, size_format(arena, headroom.size),
                                              size_format(arena, headroom.size - budget.size),
                                              size_format(arena, budget.size)));
        note_contents(checker, finding, node);
        finding->help = advise_size(checker, node, CODE_OVER_BUDGET, headroom.size);
    }
    if (budget.exports && headroom.exports > budget.exports) {
        Finding *finding = report(
            checker, CODE_OVER_BUDGET, node,
            text_format(arena, "%s has %" PRIu64 " exports, which is over its budget of %" PRIu64,
                        node->name, headroom.exports, budget.exports));
        finding->help = finding->help ? finding->help : advise_exports(arena, node, budget.exports);
    }
}

void check_budgets(const Checker *checker)
{
    EACH (node, checker->by_file->nodes)
        if (node->image->budget.size || node->image->budget.exports)
            check_budget(checker, node);
}

void check_export_limit(const Checker *checker)
{
    Arena *arena = checker->arena;
    uint64_t limit = checker->rules->export_limit;
    EACH (node, checker->by_file->nodes) {
        uint64_t exports = limit ? limits_measure(checker->graph, node).exports : 0;
        if (exports <= limit)
            continue;
        Finding *finding =
            report(checker, CODE_TOO_MANY_EXPORTS, node,
                   text_format(arena, "%s has %" PRIu64 " exports, and a DLL can hold %" PRIu64,
                               node->name, exports, limit));
        finding->help = advise_exports(arena, node, limit);
    }
}

void check_span(const Checker *checker)
{
    Arena *arena = checker->arena;
    uint64_t most = limits_of_platform(&checker->graph->model->platform).size;
    EACH (node, checker->by_file->nodes) {
        Headroom headroom = limits_measure(checker->graph, node);
        if (!headroom.span_limit || headroom.span <= most)
            continue;
        Finding *finding = report(checker, CODE_LIBRARY_TOO_LARGE, node,
                                  text_format(arena,
                                              "%s spans about %s, which is %" PRIu64
                                              "%% of the %s that its relocations reach",
                                              node->name, size_format(arena, headroom.span),
                                              headroom.span / (headroom.span_limit / 100),
                                              size_format(arena, headroom.span_limit)));
        note_contents(checker, finding, node);
        finding->help = advise_size(checker, node, CODE_LIBRARY_TOO_LARGE, headroom.size);
    }
}
