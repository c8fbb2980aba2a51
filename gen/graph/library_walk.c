// The link line is walked as the real linker walks it. Given `a.a b.a`, where a member of b.a uses
// `f` and both archives define it, GNU's linkers take the one in b.a: they go back to an archive
// only inside a group. lld takes the first that it passed. mold does not walk at all.
#include "graph/linker.h"

#include "graph/link_inputs.h"
#include "graph/passes.h"

// What the link at hand knows of a library on its line.
typedef struct {
    const Node *owner;        // the entry is void for any other node
    Edge *edge;               // its first mention
    size_t searched;          // of an archive: how many members the walk has passed
    bool is_passed;           // of a shared library
    VEC(const Name *) wanted; // what a shared library offered before it was loaded
} Slot;

// A use or a common symbol that may pull a member, even if the name is defined by then.
typedef struct {
    const Name *name;
    bool is_common;
} Need;

struct LibraryWalk {
    Slot *slots; // by Node.index
    bool has_archives, took_outside_member;
    VEC(Need) needed;                                             // for mold
    enum { MEMBERS_UNASKED, MEMBERS_WIN, MEMBERS_WAIT } members;  // likewise
    enum { COMMONS_UNASKED, COMMONS_PULL, COMMONS_STAY } commons; // for lld
};

static Slot *slot_of(const Linker *linker, const Node *library)
{
    Slot *slot = &linker->walk->slots[library->index];
    return slot->owner == linker->node ? slot : NULL;
}

LibraryWalk *walk_create(Arena *arena, const Graph *graph)
{
    LibraryWalk *walk = NEW(arena, LibraryWalk);
    walk->slots = NEW_ARRAY(arena, Slot, graph->nodes.count + graph->outside.count);
    return walk;
}

void walk_begin(Linker *linker)
{
    LibraryWalk *walk = linker->walk;
    *walk = (LibraryWalk){walk->slots, .needed = {walk->needed.items, 0, walk->needed.capacity}};
    EACH_REF (edge, linker->node->links) {
        walk->has_archives |= edge->node->is_archive;
        if (!slot_of(linker, edge->node))
            walk->slots[edge->node->index] = (Slot){.owner = linker->node, .edge = edge};
    }
}

// To GNU ld an import library is an archive: it gives only the names that are undefined when it is
// searched, and each of those is then defined. Until the link ends, `provider` marks them.
static bool is_searched_as_archive(const Linker *linker, const Node *library)
{
    return linker->node->linker == LINKER_BFD && node_is_shared(library) &&
           model_rules(linker->graph->model)->has_import_libraries;
}

static void add_need(Linker *linker, Need need)
{
    if (linker->walk->has_archives && linker->node->linker == LINKER_MOLD)
        vec_push(linker->arena, &linker->walk->needed, need);
}

void walk_note_use(Linker *linker, const Name *name)
{
    add_need(linker, (Need){.name = name});
}

void walk_seek_value(Linker *linker, const Name *name)
{
    if (!linker->walk->has_archives)
        return;
    add_need(linker, (Need){name, .is_common = true});
    for (const Definition *first = name->offers; first; first = first->next_offer) {
        const Slot *slot = first->node->is_archive ? slot_of(linker, first->node) : NULL;
        for (const Definition *at = slot ? first : NULL; at; at = at->other_member)
            if (linker->node->linker == LINKER_BFD || at->unit->position >= slot->searched)
                at->unit->wanted_by = linker->node;
    }
}

bool link_serves(const Definition *definition, const Import *import)
{
    return definition->exposure == EXPORTED && !node_ignores(import->node, definition->symbol) &&
           (!(definition->symbol->flags & SYMBOL_OLD_VERSION) ||
            vec_any(import->uses, use, use.symbol->version));
}

static bool links_directly(const Node *user, const Node *library)
{
    return vec_any(user->links, edge, edge.node == library);
}

// GNU ld also keeps a library for the sake of an earlier one that uses it and does not link it.
static bool makes_up_for_another(const Linker *linker, const Slot *slot)
{
    const Node *library = slot->edge->node;
    EACH (definition, library->definitions) {
        for (const Import *import = definition->name->imports; import; import = import->next) {
            const Slot *user = slot_of(linker, import->node);
            if (user && user->edge < slot->edge && user->edge->is_loaded && !import->optional &&
                !links_directly(import->node, library))
                return true;
        }
    }
    return false;
}

// Whether the link still has to find the name.
static bool is_undefined(const Linker *linker, const Name *name)
{
    const Import *import = name ? own_import(linker, name) : NULL;
    if (!import || (import->optional && !import->for_library) || import->provider ||
        own_target(linker, name))
        return false;
    for (const Definition *at = name->offers; at; at = at->next_offer) {
        Slot *slot = at->node->is_archive ? NULL : slot_of(linker, at->node);
        if (!slot || !slot->is_passed || !link_serves(at, import) ||
            is_searched_as_archive(linker, at->node))
            continue;
        if (slot->edge->is_loaded || (slot->edge->is_loaded = makes_up_for_another(linker, slot)))
            return false;
    }
    return true;
}

static void pull(Linker *linker, Unit *member)
{
    if (member->pulled_by.count && vec_last(member->pulled_by) == linker->node)
        return;
    linker->walk->took_outside_member |= !member->home->image;
    slot_of(linker, member->home)->edge->used = true;
    linker_add_member(linker, member);
}

// Tells each library that offers the name, so that the walk need look only where it is wanted.
void walk_seek(Linker *linker, const Import *import)
{
    Unit *passed = NULL;
    for (const Definition *first = import->name->offers; first; first = first->next_offer) {
        Slot *slot = slot_of(linker, first->node);
        if (slot && !first->node->is_archive &&
            (!slot->edge->is_loaded || is_searched_as_archive(linker, first->node)) &&
            link_serves(first, import))
            vec_push(linker->arena, &slot->wanted, import->name);
        for (const Definition *at = slot && first->node->is_archive ? first : NULL; at;
             at = at->other_member) {
            if (!link_serves(at, import))
                continue;
            at->unit->wanted_by = linker->node;
            const Edge *best = passed ? slot_of(linker, passed->home)->edge : NULL;
            if (at->unit->position < slot->searched &&
                (!best || slot->edge < best ||
                 (slot->edge == best && at->unit->position < passed->position)))
                passed = at->unit;
        }
    }
    if (passed && linker_looks_back(linker->node->linker) && is_undefined(linker, import->name))
        pull(linker, passed);
}

static bool gives_value(Linker *linker, const Name *name, const Symbol *symbol)
{
    const Node *node = linker->node;
    const Definition *own = name ? own_definition(linker, name) : NULL;
    if (!own || rank_of(own->symbol) != RANK_COMMON || rank_of(symbol) != RANK_STRONG ||
        own->unit->object->format != FORMAT_ELF)
        return false;
    if (node->linker != LINKER_LOOKS_BACK)
        return node->linker == LINKER_BFD && symbol->kind != SYMBOL_FUNCTION;
    if (linker->walk->commons == COMMONS_UNASKED)
        linker->walk->commons =
            driver_lld_pulls_for_commons(linker->arena, linker->graph->model, node) ? COMMONS_PULL
                                                                                    : COMMONS_STAY;
    return linker->walk->commons == COMMONS_PULL;
}

static bool is_needed(Linker *linker, Unit *member)
{
    if (member->wanted_by != linker->node)
        return false;
    member->wanted_by = NULL;
    EACH_REF (symbol, member->object->symbols) {
        const Name *name =
            is_global_definition(symbol) ? graph_find_symbol(linker->graph, symbol) : NULL;
        if ((is_undefined(linker, name) &&
             link_serves(&(Definition){.symbol = symbol}, own_import(linker, name))) ||
            gives_value(linker, name, symbol))
            return true;
    }
    return false;
}

// Goes round the archive until it has nothing more to give.
static void search_archive(Linker *linker, const Edge *edge)
{
    Slot *slot = slot_of(linker, edge->node);
    for (size_t before = SIZE_MAX; before != linker->node->units.count;) {
        before = linker->node->units.count;
        EACH (member, edge->node->units) {
            slot->searched += !edge->keep && member->position == slot->searched;
            if (edge->keep || is_needed(linker, member))
                pull(linker, member);
        }
    }
}

// A reference that has a version is for the library which gave it that version.
static void want_for_library(Linker *linker, Name *name, const Node *library)
{
    bool is_in_archive = false;
    for (const Definition *at = name ? name->offers : NULL; at; at = at->next_offer) {
        if (at->symbol->version && links_directly(library, at->node))
            return;
        is_in_archive |= at->node->is_archive && slot_of(linker, at->node);
    }
    if (!is_in_archive || own_definition(linker, name))
        return;
    linker_import(linker, name)->for_library = true;
    walk_note_use(linker, name);
    Import *import = name->imports;
    walk_seek(linker, import);
    // To the archives that gold and lld have yet to reach, an object's weak reference stays weak.
    if (linker->node->linker == LINKER_GOLD || linker->node->linker == LINKER_LOOKS_BACK)
        import->for_library = !import->optional || !import->uses.count;
}

// What a shared library leaves undefined pulls members from archives, as an object's names do.
static void add_library_references(Linker *linker, const Node *library)
{
    // Only its own link shows which names survive the dropping of dead code.
    EACH (import, library->imports)
        if (!import->optional && !link_policy_may_drop_code(&library->policy))
            want_for_library(linker, import->name, library);
    if (library->image || !library->units.count)
        return;
    EACH_REF (symbol, library->units.items[0]->object->symbols)
        if (!(symbol->flags & SYMBOL_DEFINED) && symbol->binding != BINDING_WEAK &&
            !symbol->version)
            want_for_library(linker, graph_find(linker->graph, symbol->name), library);
}

static bool uses_library(const Linker *linker, const Node *user, const Node *library)
{
    EACH (unit, user->units)
        EACH_REF (symbol, unit->object->symbols)
            if (!(symbol->flags & SYMBOL_DEFINED) && symbol->binding != BINDING_WEAK &&
                graph_definition(graph_find(linker->graph, symbol->name), library))
                return true;
    return false;
}

// Under --as-needed, GNU ld forgets a library that nothing needs when it comes. Only a link line
// that was given whole says when an outside library comes.
static bool may_be_forgotten(const Linker *linker, const Edge *edge)
{
    if (edge->keep || linker->node->linker != LINKER_BFD)
        return false;
    if (edge->node->image)
        return true;
    if (!linker->graph->options.inputs || edge->node->is_toolchain ||
        !model_rules(linker->graph->model)->has_flat_namespace)
        return false;
    for (const Edge *user = linker->node->links.items; user < edge; user++)
        if (user->is_loaded && uses_library(linker, user->node, edge->node))
            return false;
    return true;
}

// -u keeps none. But the start files' references, such as to `main`, are known only as such names.
static bool keeps_library(const Linker *linker, const Name *name, const Node *library)
{
    const Import *import = own_import(linker, name);
    return is_undefined(linker, name) && !import->optional &&
           (import->uses.count || library->image);
}

static void pass_library(Linker *linker, const Edge *edge)
{
    Slot *slot = slot_of(linker, edge->node);
    bool is_loaded = !may_be_forgotten(linker, edge) ||
                     vec_any(slot->wanted, name, keeps_library(linker, name, edge->node));
    bool is_news = is_loaded && !slot->edge->is_loaded;
    slot->edge->is_loaded |= is_loaded;
    slot->is_passed = true;
    EACH (name, slot->wanted)
        if (is_searched_as_archive(linker, edge->node) && is_undefined(linker, name))
            own_import(linker, name)->provider = graph_definition(name, edge->node);
    if (is_news && linker->walk->has_archives &&
        model_rules(linker->graph->model)->has_flat_namespace)
        add_library_references(linker, edge->node);
}

static void search_group(Linker *linker, size_t start, size_t end)
{
    Node *node = linker->node;
    for (size_t before = SIZE_MAX; before != node->units.count;) {
        before = node->units.count;
        for (const Edge *edge = node->links.items + start; edge < node->links.items + end; edge++)
            (edge->node->is_archive ? search_archive : pass_library)(linker, edge);
    }
}

static bool is_better_offer(const Linker *linker, const Definition *offer, const Definition *best)
{
    if (rank_of(offer->symbol) != rank_of(best->symbol))
        return linker_prefers(linker, offer->symbol, best->symbol);
    return offer->node == best->node
               ? offer->unit->position < best->unit->position
               : slot_of(linker, offer->node)->edge < slot_of(linker, best->node)->edge;
}

static const Definition *best_offer(const Linker *linker, const Name *name)
{
    const Import *import = own_import(linker, name), plain = {.node = linker->node};
    const Definition *best = NULL;
    for (const Definition *first = name->offers; first; first = first->next_offer)
        for (const Definition *at = slot_of(linker, first->node) ? first : NULL; at;
             at = at->other_member)
            if (link_serves(at, import ? import : &plain) &&
                (!best || is_better_offer(linker, at, best)))
                best = at;
    return best;
}

// Whether the best offer is pulled although what is linked in any case defines the name.
static bool outranks(Linker *linker, const Definition *best, const Definition *known)
{
    const Node *node = linker->node;
    if (!best->node->is_archive || slot_of(linker, best->node)->edge->keep ||
        (known->unit->home == node && !linker_prefers(linker, best->symbol, known->symbol)))
        return false;
    if (linker->walk->members == MEMBERS_UNASKED)
        linker->walk->members =
            node->line.program && driver_mold_prefers_members(node) ? MEMBERS_WIN : MEMBERS_WAIT;
    return linker->walk->members == MEMBERS_WIN;
}

// mold first takes all that is to be linked in any case, wherever it stands. Each name that this
// leaves open pulls its best offer, even if a member that was pulled before defines it too.
static void pull_as_mold(Linker *linker)
{
    Node *node = linker->node;
    EACH_REF (edge, node->links)
        if (edge->keep)
            (edge->node->is_archive ? search_archive : pass_library)(linker, edge);
    VEC(Definition) taken = {0}; // by Definition.position
    EACH (definition, node->definitions)
        vec_push(linker->arena, &taken, *definition);
    for (size_t i = 0; i < linker->walk->needed.count; i++) {
        Need need = linker->walk->needed.items[i];
        const Definition *own = own_definition(linker, need.name);
        const Definition *known =
            own && own->position < taken.count ? &taken.items[own->position] : NULL;
        const Definition *best = best_offer(linker, need.name);
        if (!best || (rank_of(best->symbol) == RANK_COMMON && (known || need.is_common)))
            continue;
        if (known &&
            (rank_of(known->symbol) == RANK_STRONG || rank_of(known->symbol) == RANK_WEAK) &&
            !outranks(linker, best, known))
            continue;
        const Edge *edge = slot_of(linker, best->node)->edge;
        if (best->node->is_archive)
            pull(linker, best->unit);
        else if (!edge->is_loaded)
            pass_library(linker, edge);
    }
    // What a library that nothing needs leaves undefined has pulled nothing.
    EACH_REF (edge, node->links)
        edge->is_loaded = !edge->node->is_archive;
}

static void pull_as_told(Linker *linker, const LinkChoices *choices)
{
    Edge *links = linker->node->links.items;
    EACH (member, choices->members)
        pull(linker, links[member.input].node->units.items[member.position]);
    EACH_REF (edge, linker->node->links)
        edge->is_loaded = !edge->node->is_archive;
}

void walk_link_line(Linker *linker)
{
    Node *node = linker->node;
    const LinkInputs *inputs = linker->graph->options.inputs;
    if (inputs && inputs->choices.are_known) {
        pull_as_told(linker, &inputs->choices);
        return;
    }
    if (node->linker == LINKER_MOLD) {
        pull_as_mold(linker);
        return;
    }
    const Edge *links = node->links.items;
    for (size_t start = 0, end = 1; start < node->links.count; start = end++) {
        while (end < node->links.count && links[end].group &&
               links[end].group == links[start].group)
            end++;
        search_group(linker, start, end);
    }
    // Outside libraries are listed last, and may really stand before any of the project's.
    for (size_t i = 0; linker->walk->took_outside_member && i < node->image->links.count; i++) {
        size_t before = node->units.count;
        search_group(linker, i, i + 1);
        if (node->units.count > before)
            search_group(linker, 0, node->links.count);
    }
}
