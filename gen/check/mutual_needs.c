// Libraries that declare no links have no wrong one to blame for a cycle. So each group that all
// need each other gets one finding, about the step with the fewest symbols, which is the one to
// cut.
#include "base/lists.h"
#include "check/advice.h"
#include "check/checker.h"
#include "obj/demangle.h"

enum { MOST_SYMBOLS = 6, MOST_STEPS = 12, MOST_NAMES = 6 };

// What one library takes from another.
typedef struct {
    const Node *from, *to;
    Strings symbols;
} LibraryUse;

typedef VEC(LibraryUse) LibraryUses;

static int compare_steps(const void *first, const void *second)
{
    const LibraryUse *a = first, *b = second;
    if (a->symbols.count != b->symbols.count)
        return a->symbols.count < b->symbols.count ? -1 : 1;
    if (a->from != b->from)
        return a->from->index < b->from->index ? -1 : 1;
    return (a->to->index > b->to->index) - (a->to->index < b->to->index);
}

static void report(Findings *findings, LibraryUses steps)
{
    Arena *arena = findings->arena;
    vec_sort(&steps, compare_steps);
    Finding *finding = findings_add(findings, CODE_DEPENDENCY_CYCLE, steps.items->symbols.items[0],
                                    steps.items->to->name);
    Strings names = {0};
    EACH_REF (step, steps) {
        const char *from = step->from->name, *to = step->to->name;
        vec_push(arena, &names, from);
        finding_add_user(findings, finding, from, NULL);
        if (step - steps.items < MOST_STEPS)
            finding_note(findings, finding, "%s needs from %s: %s", from, to,
                         strings_list(arena, demangle_all(arena, step->symbols), MOST_SYMBOLS));
    }
    if (steps.count > MOST_STEPS)
        finding_note(findings, finding, "%zu more such steps are not shown",
                     steps.count - MOST_STEPS);
    strings_sort_unique(&names);
    finding->message =
        text_format(arena, "%s depend on each other", strings_list(arena, names, MOST_NAMES));
    finding->help = "make them one library, or move members; `cleave plan` on the same files "
                    "proposes parts with no cycle";
}

// The imports come node by node, so each node's steps follow one another.
static LibraryUses find_steps(const Checker *checker)
{
    Arena *arena = checker->arena;
    LibraryUses steps = {0};
    size_t *latest = NEW_ARRAY(arena, size_t, checker->graph->nodes.count); // by provider, from 1
    EACH (import, checker->imports.inferred) {
        const Node *to = import->provider->node;
        size_t *step = &latest[to->index];
        if (!*step || steps.items[*step - 1].from != import->node) {
            vec_push(arena, &steps, (LibraryUse){.from = import->node, .to = to});
            *step = steps.count;
        }
        vec_push(arena, &steps.items[*step - 1].symbols, import->name->text);
    }
    return steps;
}

void check_mutual_needs(const Checker *checker)
{
    Arena *arena = checker->arena;
    LibraryUses steps = find_steps(checker);
    Pairs arcs = {0};
    EACH_REF (step, steps)
        vec_push(arena, &arcs, (Pair){(uint32_t)step->from->index, (uint32_t)step->to->index});
    Lists graph = lists_from_arcs(arena, (uint32_t)checker->graph->nodes.count, arcs);
    uint32_t *group_of = NEW_ARRAY(arena, uint32_t, graph.count);
    uint32_t groups = lists_components(arena, &graph, group_of);
    LibraryUses *within = NEW_ARRAY(arena, LibraryUses, groups);
    EACH (step, steps) {
        if (group_of[step.from->index] == group_of[step.to->index]) {
            strings_sort_unique(&step.symbols);
            vec_push(arena, &within[group_of[step.from->index]], step);
        }
    }
    for (uint32_t i = 0; i < groups; i++)
        if (within[i].count)
            report(checker->findings, within[i]);
}
