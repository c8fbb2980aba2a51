#include <inttypes.h>

#include "base/size.h"
#include "check/advice.h"
#include "check/checker.h"
#include "check/limits.h"

static Finding *report(Findings *findings, Code code, const Node *node, const char *message)
{
    Finding *finding = findings_add(findings, code, "", node->name);
    finding->location = advice_place(node);
    if (finding->message)
        finding_note(findings, finding, "%s", message);
    else
        finding->message = message;
    return finding;
}

static uint64_t size_of(const Unit *unit)
{
    return sections_total(unit->object->sizes);
}

static void note_contents(Findings *findings, Finding *finding, const Node *node,
                          const uint64_t *sizes)
{
    Arena *arena = findings->arena;
    const Unit *largest = node->units.items[0];
    EACH (unit, node->units)
        largest = size_of(unit) > size_of(largest) ? unit : largest;
    finding_note(findings, finding, "code %s, data %s%s%s; the largest source is %s, at %s",
                 size_format(arena, sizes[SECTION_CODE]), size_format(arena, sizes[SECTION_DATA]),
                 sizes[SECTION_GPU] ? ", GPU binaries " : "",
                 sizes[SECTION_GPU] ? size_format(arena, sizes[SECTION_GPU]) : "", largest->label,
                 size_format(arena, size_of(largest)));
    uint64_t copy = span_device_link(node).size;
    if (copy)
        finding_note(findings, finding,
                     "about %s of that is the device link's copy of the GPU code",
                     size_format(arena, copy));
}

#define SHRINK_GPU_CODE "shrink the GPU code (`cleave report` says what would save how much)"
#define LINK_THROUGH_CLEAVE \
    "link through `cleave split`, which puts the GPU code out of the way or splits the library"

static const char *advise_split(Arena *arena, const Target *target)
{
    return target->kind == KIND_SHARED
               ? text_format(arena, "split it: `cleave plan %s`", target->name)
               : "move some of it into a shared library";
}

static const char *advise_moving(const Graph *graph, const Node *node)
{
    if (!model_rules(graph->model)->has_linker_scripts)
        return NULL;
    if (node->sections.named || node->sections.replaces_layout)
        return "have its linker script put the GPU code after `.bss`";
    if (!span_can_move_gpu_code(graph, node))
        return node->image->moves_gpu_code
                   ? "link with GNU ld or lld, which can put the GPU code out of the way"
                   : "link with GNU ld or lld through `cleave split`, which puts the GPU code out "
                     "of the way";
    return node_is_shared(node) ? LINK_THROUGH_CLEAVE
                                : "put the GPU code after `.bss` with a linker script";
}

// Whatever is at least a tenth of the span, and costs less than a split, comes first.
static const char *advise_span(Arena *arena, const Graph *graph, const Node *node, Span span)
{
    Strings remedies = {0};
    if (span.gpu_within > span.bytes / 10) {
        if (advise_moving(graph, node))
            vec_push(arena, &remedies, advise_moving(graph, node));
        vec_push(arena, &remedies, SHRINK_GPU_CODE);
    }
    if (model_rules(graph->model)->has_code_models &&
        text_equal(graph->model->platform.arch, "x86_64") &&
        node->sizes[SECTION_DATA] > span.bytes / 10)
        vec_push(arena, &remedies,
                 "compile with `-mcmodel=medium`, which lifts the limit from large data");
    vec_push(arena, &remedies, advise_split(arena, node->image->target));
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
        Finding *finding = report(checker->findings, CODE_OVER_BUDGET, node,
                                  text_format(arena, "%s is %s, which is %s over its budget of %s",
                                              node->name, size_format(arena, headroom.size),
                                              size_format(arena, headroom.size - budget.size),
                                              size_format(arena, budget.size)));
        note_contents(checker->findings, finding, node, headroom.sizes);
        finding->help = text_concat(
            arena, headroom.sizes[SECTION_GPU] > headroom.size / 10 ? SHRINK_GPU_CODE "; or " : "",
            advise_split(arena, node->image->target));
    }
    if (budget.exports && headroom.exports > budget.exports) {
        Finding *finding = report(
            checker->findings, CODE_OVER_BUDGET, node,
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

static bool is_split_at_link(const Node *node)
{
    return node->image && node->image->target->is_split_at_link;
}

void check_export_limit(const Checker *checker)
{
    Arena *arena = checker->arena;
    uint64_t limit = checker->rules->export_limit;
    EACH (node, checker->by_file->nodes) {
        uint64_t exports = limit ? limits_measure(checker->graph, node).exports : 0;
        if (exports <= limit || is_split_at_link(node))
            continue;
        Finding *finding =
            report(checker->findings, CODE_TOO_MANY_EXPORTS, node,
                   text_format(arena, "%s has %" PRIu64 " exports, and a DLL can hold %" PRIu64,
                               node->name, exports, limit));
        finding->help = advise_exports(arena, node, limit);
    }
}

static Finding *report_span(Findings *findings, const char *name, Span span, bool is_estimate)
{
    Arena *arena = findings->arena;
    Finding *finding = findings_add(findings, CODE_LIBRARY_TOO_LARGE, "", name);
    finding->level = span.overflows ? LEVEL_ERROR : finding->level;
    finding->message = text_format(
        arena, "%s spans %s%s, which is %" PRIu64 "%% of the %s that its relocations reach", name,
        is_estimate ? "about " : "", size_format(arena, span.bytes),
        span.bytes / (span.limit / 100), size_format(arena, span.limit));
    return finding;
}

void limits_report_linked_span(Findings *findings, const char *name, const Object *image)
{
    Span span = span_of_linked(image);
    if (!format_rules(image->format)->shows_span || !span_is_near_limit(span))
        return;
    Finding *finding = report_span(findings, name, span, false);
    if (span.overflows)
        finding_note(
            findings, finding,
            "its unwinding tables cannot reach its code, so the first exception will abort");
    finding->help = span.gpu_within > span.bytes / 10
                        ? LINK_THROUGH_CLEAVE "; or " SHRINK_GPU_CODE
                        : "link through `cleave split`, which splits a library that does not fit";
}

void limits_report_span(Findings *findings, const Graph *graph, const Node *node)
{
    Span span = span_measure(graph, node);
    if (!span_is_near_limit(span))
        return;
    const Object *first = node->units.items[0]->object;
    if (first->kind != OBJECT_RELOCATABLE) {
        limits_report_linked_span(findings, node->name, first);
        return;
    }
    Finding *finding = report_span(findings, node->name, span, true);
    finding->location = advice_place(node);
    Headroom headroom = limits_measure(graph, node);
    note_contents(findings, finding, node, headroom.sizes);
    if (span.overflows && node->linker == LINKER_MOLD && span.gpu_within)
        finding_note(findings, finding, "mold may link it, but the first exception would abort");
    finding->help = advise_span(findings->arena, graph, node, span);
}

void check_span(const Checker *checker)
{
    EACH (node, checker->by_file->nodes)
        if (!is_split_at_link(node))
            limits_report_span(checker->findings, checker->graph, node);
}
