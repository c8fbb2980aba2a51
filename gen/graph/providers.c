#include "graph/passes.h"

#include "base/glob.h"
#include "graph/pattern.h"
#include "obj/synthetic.h"

// The node at hand, and its link line.
typedef struct {
    const Graph *graph;
    const Node *node;
    Edge **edges; // by Node.index: the first mention of each library, or NULL
} Importer;

// Whatever a link took from an archive is no import, so an archive that still offers one stood too
// early on the line. So did a shared library that was dropped before anything needed it.
static bool is_in_reach(const Edge *edge, const Import *import)
{
    return edge->is_loaded || import->optional || import->node->is_archive;
}

// The first offer on the line that is in reach; failing that, the first.
static Definition *offer_on_line(const Importer *importer, const Import *import)
{
    Definition *best = NULL;
    size_t best_turn = SIZE_MAX, count = importer->node->links.count;
    for (Definition *at = import->name->offers; at; at = at->next_offer) {
        const Edge *edge = importer->edges[at->node->index];
        if (!edge || !link_serves(at, import))
            continue;
        size_t turn = (size_t)(edge - importer->node->links.items);
        turn += is_in_reach(edge, import) ? 0 : count;
        if (turn < best_turn) {
            best = at;
            best_turn = turn;
        }
    }
    return best;
}

// How likely it is that an import which nothing linked satisfies was meant for this definition.
// Zero if it cannot have been.
static unsigned likelihood(const Importer *importer, const Definition *definition)
{
    const Image *image = definition->node->image;
    bool is_own = definition->unit->home == definition->node;
    if (!image || (!is_own && !definition->unit->source && definition->exposure != EXPORTED) ||
        (definition->symbol->flags & SYMBOL_OLD_VERSION) ||
        node_ignores(importer->node, definition->symbol))
        return 0;
    const bool merits[] = {
        is_own || !definition->unit->source || !definition->unit->home->image->private_symbols,
        image->kind == KIND_SHARED || image->kind == KIND_STATIC,
        definition->exposure == EXPORTED || definition->symbol->binding != BINDING_WEAK,
        importer->edges[definition->node->index] != NULL,
        image->target == importer->node->image->target,
        definition->exposure == EXPORTED,
        is_own,
        importer->node->image->infers_links && definition->symbol->binding == BINDING_STRONG,
    };
    unsigned score = 1;
    for (size_t i = 0; i < COUNT_OF(merits); i++)
        score = score * 2 + merits[i];
    return score;
}

static void guess_provider(const Importer *importer, Import *import)
{
    unsigned best_score = 1;
    for (Definition *at = import->name->definitions; at; at = at->next) {
        unsigned score = likelihood(importer, at);
        if (score >= best_score) {
            import->has_choice = score == best_score;
            import->provider = at;
            best_score = score;
        }
    }
}

// The merged link would bind the name to another part's definition, ahead of any library's. Where
// the loader searches every part first, it does the same for one that is exported.
static Definition *offer_of_sibling(const Importer *importer, const Import *import)
{
    const Target *target = importer->node->image->target;
    const Node *found = import->provider->node;
    if (target->images.count < 2 || (found->image && found->image->target == target))
        return NULL;
    bool is_flat = model_rules(importer->graph->model)->has_flat_namespace;
    for (Definition *at = import->name->definitions; at; at = at->next)
        if (at->node->image && at->node->image->target == target && at->unit->home == at->node &&
            at->symbol->binding == BINDING_STRONG && !(at->flags & SYMBOL_SYNTHETIC) &&
            (at->exposure != EXPORTED || !is_flat))
            return at;
    return NULL;
}

static void find_provider(const Importer *importer, Import *import)
{
    import->provider = offer_on_line(importer, import);
    Definition *sibling = import->provider ? offer_of_sibling(importer, import) : NULL;
    import->provider = sibling ? sibling : import->provider;
    import->is_misordered = import->provider && !sibling &&
                            !is_in_reach(importer->edges[import->provider->node->index], import);
    // Every program has a `main` of its own, and a missing one was never meant to be another's.
    if (!import->provider && import->uses.count)
        guess_provider(importer, import);
    if (!import->provider)
        return;
    import->provider->imported = true;
    Edge *edge = importer->edges[import->provider->node->index];
    import->linked = edge && !import->is_misordered;
    if (edge && !import->optional)
        edge->used = true;
}

// A linker marks the ends of each section that it has. One that lies in another image is a fault of
// a different kind.
static bool marks_a_section(const Graph *graph, const char *name)
{
    const char *section = synthetic_bracketed_section(name);
    return section &&
           (!graph->options.is_thorough ||
            vec_any(graph->nodes, node,
                    vec_any(node->units, unit, strings_contain(unit->object->gathered, section))));
}

// Clang links a sanitizer's runtime into the program alone.
static bool is_left_to_sanitizer(const Import *import)
{
    Strings patterns = STRINGS("__?san_*", "__??san_*", "__hwasan_*", "__sanitizer_*", "__sancov_*",
                               "__safestack_*", "__memprof_*", "__xray_*");
    const Node *node = import->node;
    return !node_is_program(node) && (node->policy.sanitizes || node->image->allows_undefined) &&
           glob_match_any(patterns, import->name->text);
}

static bool needs_no_provider(const Graph *graph, const Import *import)
{
    const LinkPolicy *policy = &import->node->policy;
    const char *name = import->name->text;
    if (strings_contain(policy->excused, name) || strings_contain(policy->assigned, name))
        return true;
    // Only a trial shows whether a name that no object uses must be found. The device linker has a
    // runtime of its own, which is not read.
    return !import->provider &&
           (!import->uses.count || import->name->on_device || synthetic_needs_no_definition(name) ||
            marks_a_section(graph, name) || is_left_to_sanitizer(import));
}

static void resolve_imports(const Importer *importer)
{
    const Node *node = importer->node;
    EACH (import, node->imports)
        find_provider(importer, import);
    if (node->image->infers_links)
        return;
    Arena scratch = {0};
    Strings names = {0};
    EACH (import, node->imports)
        vec_push(&scratch, &names, import->name->text);
    const bool *listed = pattern_select(&scratch, node->image->target->allow_undefined, names);
    // Only a library can leave a name to the loader, and on Windows not even that.
    bool can_defer =
        !node_is_program(node) && !model_rules(importer->graph->model)->has_import_libraries;
    EACH (import, node->imports) {
        bool is_deferred = (*listed++ && can_defer) || node->policy.allows_undefined;
        import->allowed = needs_no_provider(importer->graph, import);
        import->is_deferred = is_deferred && !import->allowed;
        import->allowed |= is_deferred;
    }
    arena_free(&scratch);
}

void providers_find(Graph *graph)
{
    Arena scratch = {0};
    Edge **edges = NEW_ARRAY(&scratch, Edge *, graph->nodes.count + graph->outside.count);
    EACH (node, graph->nodes) {
        for (size_t i = node->links.count; i--;)
            edges[node->links.items[i].node->index] = &node->links.items[i];
        resolve_imports(&(Importer){graph, node, edges});
        EACH (edge, node->links)
            edges[edge.node->index] = NULL;
    }
    arena_free(&scratch);
}
