// Definitions that are meant to replace others, and weak references. One link resolves these by
// rank. The loader takes the first export that it finds, and cannot see what is hidden.
#include "check/advice.h"
#include "check/checker.h"
#include "check/hazard.h"

static bool is_own(const Definition *definition)
{
    return node_is_linked(definition->node) && definition->unit->home == definition->node;
}

// Why the loser's image will go on using it, or NULL if it will not.
static const char *obstacle(const Checker *checker, const Definition *winner,
                            const Definition *loser)
{
    Arena *arena = checker->arena;
    const Graph *graph = checker->graph;
    const Node *first = winner->node, *second = loser->node;
    if (!checker->rules->unifies_data)
        return "on Windows each image binds to its own definitions";
    if (loser->exposure != EXPORTED)
        return text_format(arena, "it is hidden in %s", second->name);
    if (winner->exposure != EXPORTED)
        return text_format(arena, "%s does not export it", first->name);
    if (!definition_is_interposable(graph, loser))
        return text_format(arena, "%s is linked to bind to its own exports", second->name);
    if (checker->rules->has_flat_namespace && (node_is_searched_before(graph, second, first) ||
                                               !node_is_searched_before(graph, first, second)))
        return text_format(arena,
                           "the loader takes the first export, weak or not, and finds %s first",
                           second->name);
    return NULL;
}

// Within a library, whatever the merged link would do is meant. Between libraries a name may be the
// same by chance, so one must link the other, and the loser must be open to replacement.
static bool is_meant_to_replace(const Checker *checker, const Definition *winner,
                                const Definition *loser)
{
    const Node *first = winner->node, *second = loser->node;
    bool is_used = (loser->flags & SYMBOL_REFERENCED) || loser->exposure == EXPORTED;
    if (first == second || !is_used || !node_is_linked(second))
        return false;
    bool overrides = hazard_overrides(winner->symbol, loser->symbol);
    if (nodes_are_siblings(first, second)) // the merged link would not have pulled the member in
        return overrides || (!is_own(loser) && loser->symbol->binding == BINDING_STRONG);
    if (!overrides || !(loser->flags & SYMBOL_REFERENCED) ||
        !((loser->symbol->flags & SYMBOL_DECLARED_WEAK) ||
          cxx_name_is_instance(loser->name->text)) ||
        !nodes_load_together(checker->reach, first, second))
        return false;
    return (winner->exposure == EXPORTED && loser->exposure == EXPORTED) ||
           node_depends_on(checker->graph, first, second) ||
           node_depends_on(checker->graph, second, first);
}

static Finding *report(const Checker *checker, Code code, const Definition *winner,
                       const Node *user)
{
    Finding *finding = findings_add_about(checker->findings, code, winner);
    if (nodes_are_siblings(winner->node, user))
        finding->level = LEVEL_ERROR;
    return finding;
}

static void report_specialisation(const Checker *checker, const Definition *winner,
                                  const Definition *loser)
{
    Finding *finding = report(checker, CODE_ODR_VIOLATION, winner, loser->node);
    finding_add_user(checker->findings, finding, loser->node->name, loser->unit->label);
    if (finding->message)
        return;
    finding->message =
        text_format(checker->arena,
                    "%s specialises %s, but %s does not see that, and uses the primary template",
                    finding->image, finding->name, loser->node->name);
    const char *macro = advice_macro(winner);
    finding->help =
        text_format(checker->arena, "declare the specialisation beside the template, with %s",
                    macro ? macro : "an export macro");
}

static void report_override(const Checker *checker, const Definition *winner,
                            const Definition *loser, const char *reason)
{
    Arena *arena = checker->arena;
    Finding *finding = report(checker, CODE_LOST_OVERRIDE, winner, loser->node);
    finding_add_user(checker->findings, finding, loser->node->name, loser->unit->label);
    if (finding->message)
        return;
    finding->message =
        text_format(arena, "%s defines %s, but %s will use the default in %s", finding->image,
                    finding->name, loser->node->name, loser->unit->label);
    finding_note(checker->findings, finding, "%s", reason);
    if (nodes_are_siblings(winner->node, loser->node) && is_own(loser))
        finding->help = text_format(arena, "put %s and %s in one part, or remove the default",
                                    winner->unit->label, loser->unit->label);
    else if (!is_own(loser))
        finding->help = text_format(arena, "export it from %s, and make %s link that before %s",
                                    finding->image, loser->node->name, loser->unit->home->name);
    else if (checker->rules->unifies_data &&
             (winner->exposure != EXPORTED || loser->exposure != EXPORTED))
        finding->help = "export both definitions, or pass the replacement in through a pointer";
    else
        finding->help = "remove the default, or pass the replacement in through a pointer";
}

typedef VEC(const Definition *) Rivals;

// The definitions of a name that another could replace. Two programs never meet, and a thousand of
// them may each have a `main`, so it must not cost a thousand steps to find that out for each.
typedef struct {
    Rivals all, in_libraries;
} Losers;

static const Losers *find_losers(Arena *arena, Map *known, const Name *name)
{
    void **slot = map_slot(arena, known, name->text);
    if (*slot)
        return *slot;
    Losers *losers = *slot = NEW(arena, Losers);
    for (const Definition *at = name->definitions; at; at = at->next) {
        if (at->symbol->binding == BINDING_STRONG && (is_own(at) || !node_is_marked_part(at->node)))
            continue;
        vec_push(arena, &losers->all, at);
        if (!node_is_program(at->node))
            vec_push(arena, &losers->in_libraries, at);
    }
    return losers;
}

static void check_replacement(const Checker *checker, Map *known, const Definition *winner)
{
    if (!winner->name->definitions->next)
        return;
    const Losers *losers = find_losers(checker->arena, known, winner->name);
    Rivals rivals = node_is_program(winner->node) ? losers->in_libraries : losers->all;
    EACH (loser, rivals) {
        const char *reason =
            is_meant_to_replace(checker, winner, loser) ? obstacle(checker, winner, loser) : NULL;
        if (reason && cxx_name_is_instance(winner->name->text) &&
            loser->symbol->binding == BINDING_WEAK &&
            !(loser->symbol->flags & SYMBOL_DECLARED_WEAK))
            report_specialisation(checker, winner, loser);
        else if (reason)
            report_override(checker, winner, loser, reason);
    }
}

// Of several weak defaults, the merged link keeps the first.
static bool is_first_default(const Definition *winner)
{
    for (const Definition *at = winner->name->definitions; at; at = at->next)
        if (nodes_are_siblings(winner->node, at->node) && is_own(at) &&
            (at->symbol->binding == BINDING_STRONG ||
             at->unit->source->position < winner->unit->source->position))
            return false;
    return true;
}

static void check_defaults(const Checker *checker, const CodeGeneration *generations,
                           const Definition *winner)
{
    if (winner->node->image->target->images.count < 2 || !is_first_default(winner))
        return;
    for (const Definition *loser = winner->name->definitions; loser; loser = loser->next) {
        if (!nodes_are_siblings(winner->node, loser->node) || !is_own(loser) ||
            !((loser->flags & SYMBOL_REFERENCED) || loser->exposure == EXPORTED) ||
            !hazard_defaults_differ(winner->symbol, loser->symbol,
                                    likeness_of_units(generations, winner->unit, loser->unit)))
            continue;
        const char *reason = obstacle(checker, winner, loser);
        if (reason)
            report_override(checker, winner, loser,
                            text_concat(checker->arena,
                                        "both are weak, and the merged link keeps the first; but ",
                                        reason));
    }
}

// Whether the loader will bind a weak reference to this definition.
static bool is_found(const Checker *checker, const Import *import, const Definition *definition)
{
    const Reach *reach = checker->reach;
    const Node *user = import->node, *provider = definition->node;
    if (definition->exposure != EXPORTED || provider->is_archive)
        return false;
    if (!checker->rules->has_flat_namespace)
        return import->provider == definition && import->linked;
    return nodes_are_siblings(user, provider) ||
           roots_meet(reach->loaded[user->index], reach->loaded[provider->index]);
}

static const Definition *missed_target(const Checker *checker, const Import *import)
{
    const Definition *missed = NULL;
    for (const Definition *at = import->name->definitions; at; at = at->next) {
        if (is_found(checker, import, at) || (!at->node->image && !at->node->is_archive))
            return NULL;
        if (is_own(at) && at->symbol->binding == BINDING_STRONG &&
            (nodes_are_siblings(import->node, at->node) ||
             node_depends_on(checker->graph, import->node, at->node) ||
             node_depends_on(checker->graph, at->node, import->node)))
            missed = at;
    }
    return missed;
}

static void check_weak_reference(const Checker *checker, const Import *import)
{
    Arena *arena = checker->arena;
    const Definition *target = missed_target(checker, import);
    if (!target)
        return;
    Finding *finding = report(checker, CODE_LOST_OVERRIDE, target, import->node);
    finding_add_import(checker->findings, finding, import);
    if (finding->message)
        return;
    finding->message = text_format(arena, "%s refers weakly to %s, and will not find the one in %s",
                                   import->node->name, finding->name, finding->image);
    if (target->exposure != EXPORTED) {
        advice_export(arena, finding, checker->graph->model);
        finding->is_fixable = false;
    } else if (checker->rules->has_flat_namespace) {
        finding_note(checker->findings, finding, "a weak reference does not keep a library linked");
        finding->repair = (Repair){REPAIR_KEEP, target->node->image, NULL};
    } else {
        finding->help = "make the reference a plain one, or pass the function in through a pointer";
    }
}

// A strong definition in one of the project's archives on the node's link line, or NULL.
static const Definition *find_in_archive(const Node *node, const Name *name)
{
    EACH (edge, node->links) {
        const Definition *first =
            edge.node->image && edge.node->is_archive ? graph_definition(name, edge.node) : NULL;
        for (const Definition *at = first; at; at = at->other_member)
            if (at->symbol->binding == BINDING_STRONG)
                return at;
    }
    return NULL;
}

// A linker takes a member only for a name that is strongly used and not yet defined. `weak` is
// the default, or the reference.
static void report_left_member(const Checker *checker, const Node *node, Use weak,
                               const Definition *left)
{
    Finding *finding = findings_add_about(checker->findings, CODE_LOST_OVERRIDE, left);
    finding_add_user(checker->findings, finding, node->name, weak.unit->label);
    if (finding->message)
        return;
    finding->message =
        weak.symbol->flags & SYMBOL_DEFINED
            ? text_format(checker->arena, "%s defines %s, but %s will use the default in %s",
                          finding->image, finding->name, node->name, weak.unit->label)
            : text_format(checker->arena, "%s refers weakly to %s, and will not find the one in %s",
                          node->name, finding->name, finding->image);
    finding_note(checker->findings, finding, "nothing makes the linker take %s from the archive",
                 left->unit->label);
    finding->repair = (Repair){REPAIR_KEEP, left->node->image, NULL};
}

static void check_archived_replacements(const Checker *checker, const Node *node)
{
    EACH (definition, node->definitions) {
        bool is_used = (definition->flags & SYMBOL_REFERENCED) ||
                       (definition->exposure == EXPORTED && node_is_shared(node));
        const Definition *left = (definition->symbol->flags & SYMBOL_DECLARED_WEAK) && is_used
                                     ? find_in_archive(node, definition->name)
                                     : NULL;
        if (left)
            report_left_member(checker, node, (Use){definition->unit, definition->symbol}, left);
    }
}

// An archive refers weakly to its own members so that only those in use are linked.
static void check_archived_target(const Checker *checker, const Import *import)
{
    const Definition *left = find_in_archive(import->node, import->name);
    for (const Definition *at = import->name->definitions; at && left; at = at->next)
        if (is_found(checker, import, at))
            return;
    if (left && import->uses.items[0].unit->home != left->node)
        report_left_member(checker, import->node, import->uses.items[0], left);
}

void check_overrides(const Checker *checker)
{
    const CodeGeneration *generations = likeness_describe(checker->arena, checker->graph->model);
    Map losers = {0}; // by name
    EACH (node, checker->graph->nodes) {
        if (node->is_archive)
            continue;
        EACH (definition, node->definitions)
            if (definition->symbol->binding == BINDING_STRONG && is_own(definition) &&
                !definition->name->on_device && !(definition->flags & SYMBOL_SYNTHETIC))
                check_replacement(checker, &losers, definition);
        EACH (definition, node->definitions)
            if ((definition->symbol->flags & SYMBOL_DECLARED_WEAK) && is_own(definition))
                check_defaults(checker, generations, definition);
        check_archived_replacements(checker, node);
        EACH (import, node->imports) {
            if (import->optional && import->uses.count && node->links_are_whole &&
                !vec_any(import->uses, use, !hazard_is_weak_reference(use.symbol))) {
                check_weak_reference(checker, import);
                check_archived_target(checker, import);
            }
        }
    }
}
