// An import from an image that is not linked asks for a new dependency. With all of those added to
// the declared ones, each either lies on a cycle or can simply be declared.
#include "base/lists.h"
#include "check/advice.h"
#include "check/checker.h"
#include "obj/cxx_name.h"
#include "obj/cxx_readable.h"

enum { MOST_SYMBOLS = 12, MOST_HOPS = 8 };

typedef struct {
    const Checker *checker;
    Lists needs;         // by node: the nodes that it links or should
    uint32_t *component; // by node
    Map explanations;    // Strings, by pair of nodes
} DependencyCheck;

static const char *describe_hop(Findings *findings, const Node *from, const Node *to)
{
    Arena *arena = findings->arena;
    Strings names = {0};
    EACH (import, from->imports) {
        if (!import->provider || import->provider->node != to)
            continue;
        const char *symbol = import->name->text, *name = findings_demangle(findings, symbol);
        vec_push(arena, &names,
                 cxx_name_mangling(symbol) == MANGLING_MSVC ? name
                                                            : cxx_readable_stem(arena, name));
    }
    if (!names.count)
        return text_format(arena, "%s depends on %s, but uses nothing in it", from->name, to->name);
    return text_format(arena, "%s needs from %s: %s", from->name, to->name,
                       strings_list(arena, names, MOST_SYMBOLS));
}

// The shortest cycle that starts with the step from `user` to `provider`, a note for each hop.
static Strings describe_cycle(const DependencyCheck *all, const Node *user, const Node *provider)
{
    Arena *arena = all->checker->arena, scratch = {0};
    Nodes nodes = all->checker->graph->nodes;
    const Node **previous = NEW_ARRAY(&scratch, const Node *, nodes.count);
    Numbers queue = {0};
    vec_push(&scratch, &queue, (uint32_t)provider->index);
    previous[provider->index] = user;
    for (size_t i = 0; !previous[user->index]; i++) {
        Numbers needs = lists_get(&all->needs, queue.items[i]);
        EACH (next, needs) {
            if (!previous[next] && all->component[next] == all->component[user->index]) {
                previous[next] = nodes.items[queue.items[i]];
                vec_push(&scratch, &queue, next);
            }
        }
    }
    VEC(const Node *) backwards = {0};
    for (const Node *at = user; at != provider; at = previous[at->index])
        vec_push(&scratch, &backwards, at);

    Strings notes = {0};
    vec_push(arena, &notes, describe_hop(all->checker->findings, user, provider));
    for (size_t i = backwards.count; i--;) {
        const Node *to = backwards.items[i];
        if (notes.count == MOST_HOPS && i) {
            vec_push(arena, &notes,
                     text_format(arena, "%zu more steps lead back to %s", i + 1, user->name));
            break;
        }
        vec_push(arena, &notes, describe_hop(all->checker->findings, previous[to->index], to));
    }
    arena_free(&scratch);
    return notes;
}

static void report_cycle(DependencyCheck *all, const Import *import)
{
    Arena *arena = all->checker->arena;
    Findings *findings = all->checker->findings;
    const Node *user = import->node, *provider = import->provider->node;
    Finding *finding = findings_add_about(findings, CODE_DEPENDENCY_CYCLE, import->provider);
    finding_add_import(findings, finding, import);
    if (finding->message)
        return;
    const char *pair = text_format(arena, "%zu %zu", user->index, provider->index);
    Strings *notes = MAP_VALUE(arena, &all->explanations, pair, Strings);
    if (!notes->count)
        *notes = describe_cycle(all, user, provider);
    vec_append(arena, &finding->notes, *notes);
    finding->message = text_format(arena, "%s uses %s from %s, which in turn depends on %s",
                                   user->name, finding->name, provider->name, user->name);
    finding->cause = user->name;
    const Target *target = user->image->target;
    if (target == provider->image->target)
        finding->help = text_format(arena,
                                    "move %s into %s, or its users into %s; "
                                    "`cleave plan %s --parts %zu` proposes parts with no cycle",
                                    finding->defined_in, user->name, provider->name, target->name,
                                    target->images.count);
    else
        finding->help =
            text_format(arena, "move the definition into %s, or into a library that both depend on",
                        user->name);
}

static Repair repair_for(const Import *import)
{
    const Image *provider = import->provider->node->image, *user = import->node->image;
    if (provider->kind == KIND_EXECUTABLE || provider->kind == KIND_MODULE)
        return (Repair){REPAIR_MOVE_DEFINITION, user, provider};
    // The archive whose member makes the call is the one that should say so.
    const Image *home = import->uses.items[0].unit->home->image;
    return (Repair){REPAIR_ADD_DEPENDENCY, home ? home : user, provider};
}

static void report_undeclared(const Checker *checker, const Import *import)
{
    Findings *findings = checker->findings;
    Finding *finding = findings_add_about(findings, CODE_UNDECLARED_DEPENDENCY, import->provider);
    finding_add_import(findings, finding, import);
    Repair repair = import_crosses(import) ? repair_for(import) : (Repair){0};
    if (finding->message) {
        if (finding->notes.count < MOST_HOPS && repair.image != finding->repair.image)
            finding_note(findings, finding, "%s does the same", import->node->name);
        return;
    }
    finding->message = text_format(checker->arena, "%s uses %s from %s, which %s",
                                   import->node->name, finding->name, finding->image,
                                   import->is_misordered ? "comes too early on its link line"
                                                         : "is not one of its dependencies");
    finding->cause = repair.image ? repair.image->name : import->node->name;
    finding->repair = repair;
    if (!import_crosses(import))
        finding->help = text_format(checker->arena, "link %s after %s", finding->image,
                                    import->uses.count ? import->uses.items[0].unit->home->name
                                                       : "what needs it");
}

static DependencyCheck find_dependencies(const Checker *checker)
{
    Arena *arena = checker->arena;
    Nodes nodes = checker->graph->nodes;
    DependencyCheck all = {.checker = checker};
    if (!checker->imports.unlinked.count)
        return all;
    Pairs arcs = {0};
    EACH (node, nodes)
        EACH (link, node->image->links)
            vec_push(arena, &arcs, (Pair){(uint32_t)node->index, (uint32_t)link.image->index});
    EACH (import, checker->imports.unlinked)
        if (import_crosses(import))
            vec_push(
                arena, &arcs,
                (Pair){(uint32_t)import->node->index, (uint32_t)import->provider->node->index});
    all.needs = lists_from_arcs(arena, (uint32_t)nodes.count, arcs);
    all.component = NEW_ARRAY(arena, uint32_t, nodes.count);
    lists_components(arena, &all.needs, all.component);
    return all;
}

static bool is_on_cycle(const DependencyCheck *all, const Import *import)
{
    return import_crosses(import) &&
           all->component[import->node->index] == all->component[import->provider->node->index];
}

void check_cycles(const Checker *checker)
{
    DependencyCheck all = find_dependencies(checker);
    EACH (import, checker->imports.unlinked)
        if (is_on_cycle(&all, import))
            report_cycle(&all, import);
}

void check_undeclared_dependencies(const Checker *checker)
{
    DependencyCheck all = find_dependencies(checker);
    EACH (import, checker->imports.unlinked)
        if (!is_on_cycle(&all, import))
            report_undeclared(checker, import);
}
