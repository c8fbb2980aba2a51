// One finding for each group of archives that all need each other. It is about the step with the
// fewest symbols, which is the one to cut.
#include "audit/auditor.h"

#include "base/lists.h"
#include "check/advice.h"
#include "obj/demangle.h"

enum { MOST_SYMBOLS = 6, MOST_STEPS = 12, MOST_NAMES = 6 };

static int compare_steps(const void *first, const void *second)
{
    const Step *a = first, *b = second;
    if (a->symbols.count != b->symbols.count)
        return a->symbols.count < b->symbols.count ? -1 : 1;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return (a->to > b->to) - (a->to < b->to);
}

static void report(const Auditor *auditor, Binaries libraries, Steps steps)
{
    Arena *arena = auditor->arena;
    Findings *findings = auditor->findings;
    vec_sort(&steps, compare_steps);
    Finding *finding = findings_add(findings, CODE_DEPENDENCY_CYCLE, steps.items->symbols.items[0],
                                    libraries.items[steps.items->to]->name);
    Strings names = {0};
    EACH_REF (step, steps) {
        const char *from = libraries.items[step->from]->name, *to = libraries.items[step->to]->name;
        vec_push(arena, &names, from);
        finding_add_user(findings, finding, from, NULL);
        if (step - steps.items < MOST_STEPS)
            finding_note(findings, finding, "%s needs from %s: %s", from, to,
                         advice_list(arena, demangle_all(arena, step->symbols), MOST_SYMBOLS));
    }
    if (steps.count > MOST_STEPS)
        finding_note(findings, finding, "%zu more such steps are not shown",
                     steps.count - MOST_STEPS);
    strings_sort_unique(&names);
    finding->message =
        text_format(arena, "%s depend on each other", advice_list(arena, names, MOST_NAMES));
    finding->help = "make them one library, or move members; `cleave plan` on the same files "
                    "proposes parts with no cycle";
}

void audit_cycles(const Auditor *auditor, Binaries libraries, Steps steps)
{
    Arena *arena = auditor->arena;
    Pairs arcs = {0};
    EACH_REF (step, steps)
        vec_push(arena, &arcs, (Pair){(uint32_t)step->from, (uint32_t)step->to});
    Lists graph = lists_from_arcs(arena, (uint32_t)libraries.count, arcs);
    uint32_t *group_of = NEW_ARRAY(arena, uint32_t, graph.count);
    uint32_t groups = lists_components(arena, &graph, group_of);
    Steps *within = NEW_ARRAY(arena, Steps, groups);
    EACH (step, steps) {
        if (group_of[step.from] == group_of[step.to]) {
            strings_sort_unique(&step.symbols);
            vec_push(arena, &within[group_of[step.from]], step);
        }
    }
    for (uint32_t i = 0; i < groups; i++)
        if (within[i].count)
            report(auditor, libraries, within[i]);
}
