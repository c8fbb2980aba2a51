// In one image, initialisers run by priority, and then in link order. Between images, priorities
// mean nothing: a library's run before those of whatever links it, and no other order is promised.
// An umbrella restores the link order among marked parts, but they can be loaded without it.
#include "check/advice.h"
#include "check/checker.h"
#include "check/exit_order.h"
#include "check/startup.h"

static bool is_linked_first(const Initializer *a, const Initializer *b)
{
    bool are_own = a->unit->home == a->node && b->unit->home == b->node;
    if (a->node != b->node)
        return are_own ? a->unit->source->position < b->unit->source->position
                       : a->unit->home == a->node;
    return a->position < b->position;
}

// For two initialisers of one image, or of sibling parts as if they were merged.
static bool runs_first_merged(const Initializer *a, const Initializer *b)
{
    if (a->priority != b->priority)
        return a->priority < b->priority;
    return a->is_reversed ? is_linked_first(b, a) : is_linked_first(a, b);
}

// Linkers lay out the members of archives in different orders.
static bool has_known_order(const Initializer *a, const Initializer *b)
{
    return a->priority != b->priority || a->unit->home == a->node || b->unit->home == b->node;
}

static void report(const Checker *checker, const Dependence *dependence, Level level,
                   const char *note)
{
    Arena *arena = checker->arena;
    const Initializer *writer = dependence->writer, *reader = dependence->reader;
    if (level != LEVEL_ERROR && dependence->is_expected)
        return;
    Finding *finding =
        dependence->definition
            ? findings_add_about(checker->findings, CODE_INIT_ORDER, dependence->definition)
            : findings_add(checker->findings, CODE_INIT_ORDER, dependence->variable,
                           dependence->holder->home->name);
    finding_add_user(checker->findings, finding, reader->node->name, reader->unit->label);
    finding->level = level < finding->level ? level : finding->level;
    if (finding->message)
        return;
    finding->defined_in = dependence->holder->label;
    finding->cause = text_format(arena, "%s\n%s", writer->unit->label, reader->unit->label);
    finding->message = text_format(arena, "an initialiser in %s reads %s before one in %s sets it",
                                   reader->unit->label, finding->name, writer->unit->label);
    finding_note(checker->findings, finding, "%s", note);
    finding->help = "give it a constant initialiser, or set it on first use, behind a function";
}

static void check_siblings(const Checker *checker, const Dependence *dependence)
{
    Arena *arena = checker->arena;
    const Initializer *writer = dependence->writer, *reader = dependence->reader;
    bool is_right_merged = runs_first_merged(writer, reader);
    bool is_right_split = node_depends_on(checker->graph, reader->node, writer->node);
    const char *first = writer->node->name, *second = reader->node->name;
    if (is_right_merged && !is_right_split)
        report(checker, dependence, LEVEL_ERROR,
               text_format(arena,
                           "merged, the order is right; but %s does not depend on %s, so it "
                           "may start first: put the two sources in one part",
                           second, first));
    else if (!is_right_merged && is_right_split)
        report(checker, dependence, LEVEL_ERROR,
               text_format(
                   arena,
                   "that is the merged order, although the parts may start otherwise: list %s %s",
                   writer->unit->label, writer->is_reversed ? "last" : "first"));
    else if (!is_right_merged && writer->unit == dependence->holder)
        report(checker, dependence,
               node_depends_on(checker->graph, writer->node, reader->node) ? LEVEL_WARNING
                                                                           : LEVEL_ERROR,
               text_format(arena, "%s does not depend on %s", second, first));
}

// An initialiser that sets another file's variable may only be overriding a default.
static void check_dependence(const Checker *checker, const Dependence *dependence)
{
    Arena *arena = checker->arena;
    const Initializer *writer = dependence->writer, *reader = dependence->reader;
    if (nodes_are_siblings(writer->node, reader->node)) {
        if (has_known_order(writer, reader))
            check_siblings(checker, dependence);
    } else if (writer->unit != dependence->holder) {
        return;
    } else if (writer->node != reader->node) {
        if (node_depends_on(checker->graph, writer->node, reader->node))
            report(checker, dependence, LEVEL_WARNING,
                   text_format(arena, "%s links %s, and so starts after it", writer->node->name,
                               reader->node->name));
    } else if (has_known_order(writer, reader) && runs_first_merged(reader, writer)) {
        report(checker, dependence,
               units_are_in_two_parts(writer->unit, reader->unit) ? LEVEL_ERROR : LEVEL_WARNING,
               reader->priority < writer->priority
                   ? "the reader has the earlier priority"
                   : text_format(arena,
                                 reader->is_reversed
                                     ? "MinGW runs the last on the link line of %s first"
                                     : "the reader comes first on the link line of %s",
                                 reader->node->name));
    }
}

// Two explicit priorities ask for an order, whatever the two functions do. Finalisers ask for the
// reverse, which the same dependency gives.
static void check_priorities(const Checker *checker, const Initializer *early,
                             const Initializer *late)
{
    if (early->priority >= late->priority || !nodes_are_siblings(early->node, late->node) ||
        findings_find(checker->findings, CODE_INIT_ORDER, "", early->node->name) ||
        node_depends_on(checker->graph, late->node, early->node))
        return;
    Finding *finding = findings_add(checker->findings, CODE_INIT_ORDER, "", early->node->name);
    finding_add_user(checker->findings, finding, late->node->name, late->unit->label);
    finding->level = LEVEL_ERROR;
    finding->defined_in = early->unit->label;
    finding->location = advice_place(early->node);
    finding->message = text_format(
        checker->arena, "the %s of priority %u in %s may run %s that of priority %u in %s",
        early->finalizes ? "finaliser" : "initialiser", early->priority, early->node->name,
        early->finalizes ? "before" : "after", late->priority, late->node->name);
    finding->help = text_format(checker->arena,
                                "priorities hold only within one image: put %s and %s in one part",
                                early->unit->label, late->unit->label);
}

// One initialiser stands for all those of its image that have its priority.
static void check_all_priorities(const Checker *checker, Initializers all)
{
    Map seen = {0};
    Initializers ranked = {0};
    EACH (one, all)
        if (one.priority != PRIORITY_DEFAULT &&
            map_add(checker->arena, &seen,
                    text_format(checker->arena, "%zu %u", one.node->index, one.priority)))
            vec_push(checker->arena, &ranked, one);
    EACH_REF (early, ranked)
        EACH_REF (late, ranked)
            check_priorities(checker, early, late);
}

void check_init_order(const Checker *checker)
{
    // Only ELF's order at exit is known.
    Sharing sharing = checker->rules->has_filters &&
                              vec_any(checker->graph->nodes, node, node_is_marked_part(node))
                          ? startup_find_sharing(checker->arena, checker->graph)
                          : (Sharing){.startup = startup_analyse(checker->arena, checker->graph)};
    Startup startup = sharing.startup;
    exit_order_check(checker, sharing.at_exit);
    const char *arch =
        startup.initializers.count > 1 ? startup.initializers.items->unit->object->arch : NULL;
    if (arch && !strings_contain(STRINGS("x86_64", "aarch64"), arch)) {
        size_t first = checker->findings->skipped.count;
        findings_skip(checker->findings, code_table[CODE_INIT_ORDER].name, "%s code is not read",
                      arch);
        findings_excuse_skips(checker->findings, first);
    }
    EACH_REF (dependence, startup.dependences)
        check_dependence(checker, dependence);
    check_all_priorities(checker, startup.initializers);
    check_all_priorities(checker, sharing.finalizers);
}
