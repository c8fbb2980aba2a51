// An import from an image that is not linked asks for a new dependency. With all of those added to
// the declared ones, each either lies on a cycle or can simply be declared.
#include "base/lists.h"
#include "check/advice.h"
#include "check/checker.h"
#include "graph/pattern.h"
#include "obj/demangle.h"

enum { MOST_SYMBOLS = 12, MOST_HOPS = 8 };

typedef struct {
    const Checker *checker;
    Lists needs;         // by node: the nodes that it links or should
    uint32_t *component; // by node
    Map explanations;    // Strings, by pair of nodes
} Dependencies;

static const char *describe_hop(Arena *arena, const Node *from, const Node *to)
{
    Strings names = {0};
    EACH (import, from->imports) {
        if (import->provider && import->provider->node == to) {
            const char *name = demangle(arena, import->name->text);
            vec_push(arena, &names, text_slice(arena, name, pattern_stem_length(name)));
        }
    }
    if (!names.count)
        return text_format(arena, "%s depends on %s, but uses nothing in it", from->name, to->name);
    return text_format(arena, "%s needs from %s: %s", from->name, to->name,
                       advice_list(arena, names, MOST_SYMBOLS));
}

// The shortest cycle that starts with the step from `user` to `provider`, a note for each hop.
static Strings describe_cycle(const Dependencies *all, const Node *user, const Node *provider)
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
    vec_push(arena, &notes, describe_hop(arena, user, provider));
    for (size_t i = backwards.count; i--;) {
        const Node *to = backwards.items[i];
        if (notes.count == MOST_HOPS && i) {
            vec_push(arena, &notes,
                     text_format(arena, "%zu more steps lead back to %s", i + 1, user->name));
            break;
        }
        vec_push(arena, &notes, describe_hop(arena, previous[to->index], to));
    }
    arena_free(&scratch);
    return notes;
}

static void report_cycle(Dependencies *all, const Import *import)
{
    Arena *arena = all->checker->arena;
    Findings *findings = all->checker->findings;
    const Node *user = import->node, *provider = import->provider->node;
    Finding *finding = findings_add_about(findings, CODE_DEPENDENCY_CYCLE, import->provider);
    finding_add_import(findings, finding, import);
    if (finding->message)
        return;
    void **notes = map_slot(arena, &all->explanations,
                            text_format(arena, "%zu %zu", user->index, provider->index));
    if (!*notes) {
        *notes = NEW(arena, Strings);
        *(Strings *)*notes = describe_cycle(all, user, provider);
    }
    vec_append(arena, &finding->notes, *(Strings *)*notes);
    finding->message = text_format(arena, "%s uses %s from %s, which in turn depends on %s",
                                   user->name, finding->name, provider->name, user->name);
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

static const char *advise_dependency(Arena *arena, const Import *import)
{
    const Image *provider = import->provider->node->image;
    // The archive whose member makes the call is the one that should say so.
    const Node *home = import->uses.items[0].unit->home;
    const Image *user = home->image ? home->image : import->node->image;
    if (provider->kind == KIND_EXECUTABLE || provider->kind == KIND_MODULE) {
        return text_format(arena, "nothing can link %s: move the definition into a library%s",
                           provider->name,
                           node_is_program(import->node) || !advice_has_manifest(user)
                               ? ", or add its source here too"
                               : ", or list it in `allow_undefined` if it is there at run time");
    }
    if (!advice_has_manifest(user))
        return text_format(arena, "add target_link_libraries(%s PRIVATE %s)", user->name,
                           provider->name);
    bool is_sibling = provider->target == user->target;
    return text_format(arena, "add \"%s\" to the deps of %s",
                       is_sibling ? provider->name : provider->target->name, user->name);
}

static void report_undeclared(const Checker *checker, const Import *import)
{
    Findings *findings = checker->findings;
    Finding *finding = findings_add_about(findings, CODE_UNDECLARED_DEPENDENCY, import->provider);
    finding_add_import(findings, finding, import);
    const char *help = advise_dependency(checker->arena, import);
    if (finding->message) {
        if (finding->notes.count < MOST_HOPS && !text_equal(help, finding->help))
            finding_note(findings, finding, "%s does the same", import->node->name);
        return;
    }
    finding->message =
        text_format(checker->arena, "%s uses %s from %s, which is not one of its dependencies",
                    import->node->name, finding->name, finding->image);
    finding->help = help;
}

static Dependencies find_dependencies(const Checker *checker)
{
    Arena *arena = checker->arena;
    Nodes nodes = checker->graph->nodes;
    Dependencies all = {.checker = checker};
    if (!checker->imports.unlinked.count)
        return all;
    Pairs arcs = {0};
    EACH (node, nodes)
        EACH (link, node->image->links)
            vec_push(arena, &arcs, (Pair){(uint32_t)node->index, (uint32_t)link.image->index});
    EACH (import, checker->imports.unlinked)
        vec_push(arena, &arcs,
                 (Pair){(uint32_t)import->node->index, (uint32_t)import->provider->node->index});
    all.needs = lists_from_arcs(arena, (uint32_t)nodes.count, arcs);
    all.component = NEW_ARRAY(arena, uint32_t, nodes.count);
    lists_components(arena, &all.needs, all.component);
    return all;
}

static bool is_on_cycle(const Dependencies *all, const Import *import)
{
    return all->component[import->node->index] == all->component[import->provider->node->index];
}

void check_cycles(const Checker *checker)
{
    Dependencies all = find_dependencies(checker);
    EACH (import, checker->imports.unlinked)
        if (is_on_cycle(&all, import))
            report_cycle(&all, import);
}

void check_undeclared_dependencies(const Checker *checker)
{
    Dependencies all = find_dependencies(checker);
    EACH (import, checker->imports.unlinked)
        if (!is_on_cycle(&all, import))
            report_undeclared(checker, import);
}
