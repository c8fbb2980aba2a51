// One link runs its finalisers, then its destructors, then the finalisers that have priorities,
// each in reverse. Marked parts that are loaded without their umbrella do all that one part at a
// time, and only a part's dependencies are sure to come after it.
#include "check/exit_order.h"

#include "check/relations.h"

static int round_of(const Initializer *by)
{
    return !by->finalizes ? 1 : by->priority == PRIORITY_DEFAULT ? 0 : 2;
}

// The members of archives follow the library's own sources.
static size_t place_of(const Initializer *by)
{
    return by->unit->home == by->node && by->unit->source ? by->unit->source->position : SIZE_MAX;
}

static int compare_turns(const void *first, const void *second)
{
    const Initializer *a = ((const Access *)first)->by, *b = ((const Access *)second)->by;
    if (round_of(a) != round_of(b))
        return round_of(a) - round_of(b);
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    if (place_of(a) != place_of(b))
        return place_of(a) > place_of(b) ? -1 : 1;
    return (a->node->index < b->node->index) - (a->node->index > b->node->index);
}

// Two that each update a count may do so in either order.
static bool conflict(const Access *a, const Access *b)
{
    return (a->writes || b->writes) && !(a->writes && a->reads && b->writes && b->reads);
}

static void report(const Checker *checker, const SharedVariable *variable, const Initializer *early,
                   const Initializer *late)
{
    Arena *arena = checker->arena;
    Finding *finding =
        findings_add(checker->findings, CODE_INIT_ORDER, variable->name, early->node->name);
    finding_add_user(checker->findings, finding, late->node->name, late->unit->label);
    finding->level = LEVEL_ERROR;
    if (finding->message)
        return;
    finding->defined_in = early->unit->label;
    finding->cause = text_format(arena, "%s\n%s", early->unit->label, late->unit->label);
    finding->message = text_format(arena, "at exit, %s may use %s before %s does",
                                   late->unit->label, finding->name, early->unit->label);
    finding_note(checker->findings, finding,
                 "merged, it does so afterwards; but %s does not depend on %s, so it may finish "
                 "last where a part is linked by name",
                 early->node->name, late->node->name);
    finding->help = "put the two sources in one part, or list a part's sources after those of its "
                    "dependencies";
}

// The first access of each kind in each part stands for the rest.
static void check_variable(const Checker *checker, SharedVariable *variable)
{
    Accesses earlier = {0};
    vec_sort(&variable->accesses, compare_turns);
    EACH (late, variable->accesses) {
        EACH (early, earlier)
            if (conflict(&early, &late) && nodes_are_siblings(early.by->node, late.by->node) &&
                !node_depends_on(checker->graph, early.by->node, late.by->node))
                report(checker, variable, early.by, late.by);
        if (!vec_any(earlier, early,
                     early.by->node == late.by->node && early.writes == late.writes &&
                         early.reads == late.reads))
            vec_push(checker->arena, &earlier, late);
    }
}

void exit_order_check(const Checker *checker, SharedVariables variables)
{
    EACH (variable, variables)
        if (!variable->is_registry)
            check_variable(checker, variable);
}
