// Nodes are linked one at a time, dependencies first, and each adds to the front of a name's
// lists. So "does this node define the name?" is a look at the first entry, whatever the size of
// the project. Archives are searched as one group, in the order of the link line.
#include "graph/link.h"

#include "graph/exposure.h"
#include "graph/pattern.h"
#include "graph/supplied.h"

// Where a library stands on the link line of the node at hand.
typedef struct {
    const Node *owner; // the entry is void for any other node
    Edge *edge;
    VEC(const Definition *) wanted; // what an archive is to give when the search reaches it
} Slot;

typedef struct {
    Arena *arena;
    Graph *graph;
    Node *node;
    Slot *slots;    // by Node.index
    size_t place;   // how far along the link line the search is
    size_t waiting; // how many definitions are wanted
} Linker;

static void begin_node(Linker *linker, Node *node)
{
    linker->node = node;
    linker->place = 0;
    EACH_REF (edge, node->links)
        if (linker->slots[edge->node->index].owner != node)
            linker->slots[edge->node->index] = (Slot){.owner = node, .edge = edge};
}

static Edge *edge_to(const Linker *linker, const Node *library)
{
    const Slot *slot = &linker->slots[library->index];
    return slot->owner == linker->node ? slot->edge : NULL;
}

static Definition *own_definition(const Linker *linker, const Name *name)
{
    return name->definitions && name->definitions->node == linker->node ? name->definitions : NULL;
}

static int strength(const Symbol *symbol)
{
    if (symbol->flags & SYMBOL_OLD_VERSION)
        return 0;
    return symbol->binding == BINDING_STRONG ? 3 : symbol->binding == BINDING_COMMON ? 2 : 1;
}

static void redefine(Linker *linker, Definition *known, Unit *unit, const Symbol *symbol)
{
    Node *node = linker->node;
    if (node->is_archive || !node->image) {
        // The first member in the index is the one that gets pulled.
        if (strength(known->symbol) == 0 && unit == known->unit)
            known->symbol = symbol;
        return;
    }
    if (strength(symbol) == 3 && strength(known->symbol) == 3 && unit != known->unit) {
        // The second has no say in what is exported, or one fault would be reported as two.
        vec_push(linker->arena, &node->clashes, (Clash){known, unit});
        return;
    }
    if (unit->object->format == FORMAT_ELF && !(symbol->flags & known->flags & SYMBOL_EXPORTED))
        known->flags |= SYMBOL_INTERNAL;
    known->flags |= symbol->flags;
    if (strength(symbol) > strength(known->symbol)) {
        known->symbol = symbol;
        known->unit = unit;
    }
}

static void add_definitions(Linker *linker, Unit *unit)
{
    Node *node = linker->node;
    for (size_t i = 0; i < SECTION_KIND_COUNT; i++)
        node->sizes[i] += unit->object->sizes[i];
    EACH_REF (symbol, unit->object->symbols) {
        if (!(symbol->flags & SYMBOL_DEFINED) || symbol->binding == BINDING_LOCAL)
            continue;
        Name *name =
            graph_intern(linker->arena, linker->graph, symbol->name, symbol->flags & SYMBOL_DEVICE);
        Definition *definition = own_definition(linker, name);
        if (definition) {
            redefine(linker, definition, unit, symbol);
            continue;
        }
        definition = NEW(linker->arena, Definition);
        *definition =
            (Definition){name, symbol, unit, node, symbol->flags, .next = name->definitions};
        name->definitions = definition;
        vec_push(linker->arena, &node->definitions, definition);
    }
}

static bool serves(const Definition *definition, const Import *import)
{
    if (definition->exposure != EXPORTED)
        return false;
    bool any_version = !(definition->symbol->flags & SYMBOL_OLD_VERSION);
    EACH (use, import->uses)
        any_version |= use.symbol->version != NULL;
    return any_version;
}

// Lower is better. GNU linkers keep a shared library's names in mind, but come back to an archive
// that they have passed only if nothing further on will do.
static size_t turn_of(const Linker *linker, const Edge *edge)
{
    size_t place = (size_t)(edge - linker->node->links.items);
    bool is_passed = edge->node->is_archive && place < linker->place;
    return is_passed ? place + linker->node->links.count : place;
}

static Definition *linked_provider(const Linker *linker, const Import *import)
{
    Definition *best = NULL;
    size_t best_turn = SIZE_MAX;
    for (Definition *at = import->name->definitions; at; at = at->next) {
        const Edge *edge = edge_to(linker, at->node);
        if (edge && turn_of(linker, edge) < best_turn && serves(at, import)) {
            best = at;
            best_turn = turn_of(linker, edge);
        }
    }
    return best;
}

static void want(Linker *linker, const Import *import)
{
    const Definition *provider = linker->node->is_archive ? NULL : linked_provider(linker, import);
    if (provider && provider->node->is_archive) {
        vec_push(linker->arena, &linker->slots[provider->node->index].wanted, provider);
        linker->waiting++;
    }
}

// `use` is empty for a name that no object asks for.
static void add_reference(Linker *linker, Name *name, Use use)
{
    Definition *definition = own_definition(linker, name);
    if (definition) {
        definition->flags |= use.symbol ? use.symbol->flags : 0;
        return;
    }
    Import *import = name->imports;
    if (!import || import->node != linker->node) {
        import = NEW(linker->arena, Import);
        *import = (Import){name, linker->node, .optional = true, .next = name->imports};
        name->imports = import;
        vec_push(linker->arena, &linker->node->imports, import);
    }
    if (use.symbol)
        vec_push(linker->arena, &import->uses, use);
    if (import->optional && (!use.symbol || use.symbol->binding != BINDING_WEAK)) {
        import->optional = false;
        want(linker, import);
    }
}

static void add_references(Linker *linker, const Unit *unit)
{
    EACH_REF (symbol, unit->object->symbols) {
        if (symbol->flags & SYMBOL_DEFINED)
            continue;
        const char *text = link_policy_redirect(linker->arena, &linker->node->flags, symbol->name);
        Name *name =
            graph_intern(linker->arena, linker->graph, text, symbol->flags & SYMBOL_DEVICE);
        add_reference(linker, name, (Use){unit, symbol});
    }
}

static void pull(Linker *linker, Unit *member)
{
    vec_push(linker->arena, &member->pulled_by, linker->node);
    vec_push(linker->arena, &linker->node->units, member);
    add_definitions(linker, member);
    add_references(linker, member);
}

static void search_library(Linker *linker, Edge *edge, bool is_first_round)
{
    Slot *slot = &linker->slots[edge->node->index];
    if (is_first_round && edge->keep && edge->node->is_archive && slot->edge == edge)
        EACH (member, edge->node->units)
            pull(linker, member);
    // A member may add to the list.
    for (size_t i = 0; i < slot->wanted.count; i++, linker->waiting--) {
        const Definition *wanted = slot->wanted.items[i];
        if (!own_definition(linker, wanted->name)) {
            edge->used = true;
            pull(linker, wanted->unit);
        }
    }
    slot->wanted.count = 0;
}

static void extract_members(Linker *linker)
{
    Node *node = linker->node;
    EACH (required, node->flags.required)
        add_reference(linker, graph_intern(linker->arena, linker->graph, required, false),
                      (Use){0});
    if (node_is_program(node))
        add_reference(linker, graph_intern(linker->arena, linker->graph, "main", false), (Use){0});

    for (size_t round = 0; !round || linker->waiting; round++) {
        for (size_t i = 0; i < node->links.count; i++) {
            linker->place = i;
            search_library(linker, &node->links.items[i], round == 0);
        }
    }
}

// Forgets the imports that a later member turned out to define.
static void drop_resolved_imports(Linker *linker)
{
    Node *node = linker->node;
    size_t kept = 0;
    EACH (import, node->imports) {
        Definition *definition = own_definition(linker, import->name);
        if (!definition) {
            node->imports.items[kept++] = import;
            continue;
        }
        import->name->imports = import->next;
        EACH (use, import->uses)
            definition->flags |= use.symbol->flags;
    }
    node->imports.count = kept;
}

static void link_node(Linker *linker, Node *node)
{
    begin_node(linker, node);
    EACH (unit, node->units)
        add_definitions(linker, unit);
    if (!node->image)
        return;
    EACH (unit, node->units)
        add_references(linker, unit);
    if (!node->is_archive)
        extract_members(linker);
    drop_resolved_imports(linker);
}

// How likely it is that an import which nothing linked satisfies was meant for this definition.
// Zero if it cannot have been.
static unsigned likelihood(const Linker *linker, const Definition *definition)
{
    const Image *image = definition->node->image;
    bool is_own = definition->unit->home == definition->node;
    if (!image || (!definition->unit->source && definition->exposure != EXPORTED))
        return 0;
    const bool merits[] = {
        is_own || !definition->unit->source || !definition->unit->home->image->private_symbols,
        image->kind == KIND_SHARED || image->kind == KIND_STATIC,
        definition->exposure == EXPORTED || definition->symbol->binding != BINDING_WEAK,
        edge_to(linker, definition->node) != NULL,
        image->target == linker->node->image->target,
        definition->exposure == EXPORTED,
        is_own,
    };
    unsigned score = 1;
    for (size_t i = 0; i < COUNT_OF(merits); i++)
        score = score * 2 + merits[i];
    return score;
}

static Definition *likeliest_provider(const Linker *linker, const Import *import)
{
    Definition *best = NULL;
    unsigned best_score = 1;
    for (Definition *at = import->name->definitions; at; at = at->next) {
        unsigned score = at->symbol->flags & SYMBOL_OLD_VERSION ? 0 : likelihood(linker, at);
        if (score >= best_score) {
            best = at;
            best_score = score;
        }
    }
    return best;
}

// MinGW's runtime has a `main`, but all that it does is call the program's WinMain.
static bool is_hollow_main(const Linker *linker, const Import *import)
{
    const Node *node = linker->node;
    if (import->uses.count || !text_equal(import->name->text, "main") ||
        !text_equal(import->provider->node->name, "libmingw32.a") || node->flags.assigned.count)
        return false;
    // With an entry point of the program's own, the startup code may be collected as garbage.
    EACH (word, node->image->link_command)
        if (strstr(word, "gc-sections") || strchr(word, '@'))
            return false;
    Strings spellings = STRINGS("WinMain", "WinMain@16");
    EACH (spelling, spellings) {
        const Name *name = graph_find(linker->graph, spelling);
        if (name && name->definitions)
            return false;
    }
    return true;
}

static void resolve_import(Linker *linker, Import *import)
{
    import->provider = linked_provider(linker, import);
    if (import->provider && is_hollow_main(linker, import))
        import->provider = NULL;
    // Every program has a `main` of its own, and a missing one was never meant to be another's.
    if (!import->provider && import->uses.count)
        import->provider = likeliest_provider(linker, import);
    if (!import->provider)
        return;
    import->provider->imported = true;
    Edge *edge = edge_to(linker, import->provider->node);
    import->linked = edge != NULL;
    if (edge && !import->optional)
        edge->used = true;
}

// Whether the startup code on the node's link line calls `main`.
static bool starts_at_main(const Node *node)
{
    EACH (edge, node->links) {
        if (!edge.node->is_toolchain || !edge.node->units.count)
            continue;
        EACH (symbol, edge.node->units.items[0]->object->symbols)
            if (text_equal(symbol.name, "main") && !(symbol.flags & SYMBOL_DEFINED))
                return true;
    }
    return false;
}

static bool may_stay_undefined(const Import *import)
{
    const LinkPolicy *flags = &import->node->flags;
    const char *name = import->name->text;
    if (flags->allows_undefined || strings_contain(flags->excused, name) ||
        strings_contain(flags->assigned, name))
        return true;
    if (import->provider)
        return false;
    if (!import->uses.count)
        return !text_equal(name, "main") || !starts_at_main(import->node);
    // The device linker has a runtime of its own, which is not read.
    return import->name->on_device || supplied_by_toolchain(name);
}

static void resolve_imports(Linker *linker, Node *node)
{
    begin_node(linker, node);
    linker->place = node->is_archive ? 0 : node->links.count;
    Arena scratch = {0};
    Strings names = {0}, patterns = node->image->target->allow_undefined;
    EACH (import, node->imports) {
        resolve_import(linker, import);
        vec_push(&scratch, &names, import->name->text);
    }
    const bool *listed = pattern_select(&scratch, patterns, names);
    node->links_are_whole = node_is_whole(node);
    EACH (edge, node->links)
        node->links_are_whole &= !edge.node->image || node_is_whole(edge.node);
    node->is_resolved = node->links_are_whole;
    EACH (import, node->imports) {
        import->allowed = *listed++ || may_stay_undefined(import);
        bool is_left_to_loader = node->image->allows_undefined && !import->provider;
        node->is_resolved &=
            import->linked || import->optional || import->allowed || is_left_to_loader;
    }
    arena_free(&scratch);
}

bool link_simulate(Arena *arena, Graph *graph, Diags *diags)
{
    Linker linker = {arena, graph,
                     .slots = NEW_ARRAY(arena, Slot, graph->nodes.count + graph->outside.count)};
    EACH (node, graph->outside)
        link_node(&linker, node);
    EACH (node, graph->nodes)
        if (node->is_read && node->is_archive)
            link_node(&linker, node);
    EACH (node, graph->nodes) {
        if (!node->is_read || node->is_archive)
            continue;
        link_node(&linker, node);
        if (!exposure_decide(arena, graph->model, node, diags))
            return false;
    }
    EACH (node, graph->nodes)
        if (node->is_read)
            resolve_imports(&linker, node);
    EACH (node, graph->nodes)
        if (node->is_read && !node->is_archive)
            exposure_trim(arena, node);
    return true;
}
