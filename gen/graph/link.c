// Nodes are linked one at a time, and each adds to the front of a name's lists. So "does this node
// define the name?" is a look at the first entry, whatever the size of the project.
//
// The link line is walked as the real linker walks it. Given `a.a b.a`, where a member of b.a uses
// `f` and both archives define it, GNU's linkers take the one in b.a: they go back to an archive
// only inside a group. lld takes the first that it passed. mold does not walk at all.
#include "graph/passes.h"

#include "graph/driver.h"
#include "graph/exposure.h"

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

typedef struct {
    Arena *arena;
    Graph *graph;
    Node *node;
    Slot *slots; // by Node.index
    bool has_archives, took_outside_member;
    VEC(Need) needed;                                             // for mold
    enum { COMMONS_UNASKED, COMMONS_PULL, COMMONS_STAY } commons; // for lld
} Linker;

static Slot *slot_of(const Linker *linker, const Node *library)
{
    Slot *slot = &linker->slots[library->index];
    return slot->owner == linker->node ? slot : NULL;
}

// To GNU ld an import library is an archive: it gives only the names that are undefined when it is
// searched, and each of those is then defined. Until the link ends, `provider` marks them.
static bool is_searched_as_archive(const Linker *linker, const Node *library)
{
    return linker->node->linker == LINKER_BFD && node_is_shared(library) &&
           model_rules(linker->graph->model)->has_import_libraries;
}

static Definition *own_definition(const Linker *linker, const Name *name)
{
    return name->definitions && name->definitions->node == linker->node ? name->definitions : NULL;
}

// The same, if references bind to it.
static Definition *own_target(const Linker *linker, const Name *name)
{
    Definition *definition = own_definition(linker, name);
    return definition && !node_ignores(linker->node, definition->symbol) ? definition : NULL;
}

static Import *own_import(const Linker *linker, const Name *name)
{
    return name->imports && name->imports->node == linker->node ? name->imports : NULL;
}

static bool is_global_definition(const Symbol *symbol)
{
    return (symbol->flags & SYMBOL_DEFINED) && symbol->binding != BINDING_LOCAL;
}

typedef enum { RANK_OLD_VERSION, RANK_WEAK, RANK_COMMON, RANK_STRONG } DefinitionRank;

static DefinitionRank rank_of(const Symbol *symbol)
{
    return symbol->flags & SYMBOL_OLD_VERSION  ? RANK_OLD_VERSION
           : symbol->binding == BINDING_STRONG ? RANK_STRONG
           : symbol->binding == BINDING_COMMON ? RANK_COMMON
                                               : RANK_WEAK;
}

// Only mold lets a weak definition win over a common symbol.
static bool outranks(const Linker *linker, const Symbol *symbol, const Symbol *other)
{
    DefinitionRank first = rank_of(symbol), second = rank_of(other);
    bool is_reversed =
        linker->node->linker == LINKER_MOLD && ((first == RANK_WEAK && second == RANK_COMMON) ||
                                                (first == RANK_COMMON && second == RANK_WEAK));
    return is_reversed ? first < second : first > second;
}

// An archive keeps every member's offer, since which one is pulled depends on the link.
static void offer_again(Linker *linker, Definition *first, Unit *unit, const Symbol *symbol)
{
    if (unit == first->unit) {
        if (rank_of(first->symbol) == RANK_OLD_VERSION)
            first->symbol = symbol;
        return;
    }
    Definition *other = NEW(linker->arena, Definition);
    *other = (Definition){first->name, symbol,        unit,
                          first->node, symbol->flags, .other_member = first->other_member};
    first->other_member = other;
}

static void redefine(Linker *linker, Definition *known, Unit *unit, const Symbol *symbol)
{
    const PlatformRules *rules = format_rules(unit->object->format);
    if (rank_of(symbol) == RANK_STRONG && rank_of(known->symbol) == RANK_STRONG &&
        unit != known->unit) {
        // The second cannot hide the name, or one fault would be reported as two. But dllexport
        // goes by name, whichever definition wins.
        vec_push(linker->arena, &linker->node->clashes, (Clash){known, unit});
        known->flags |= rules->has_def_files ? symbol->flags & SYMBOL_EXPORTED : 0;
        return;
    }
    if (!(symbol->flags & known->flags & SYMBOL_EXPORTED) && rules->hidden_mention_hides)
        known->flags |= SYMBOL_INTERNAL;
    known->flags |= symbol->flags;
    // GNU ld takes a second copy of inline code for a mere reference.
    bool is_unseen = linker->node->linker == LINKER_BFD && symbol_is_inline(symbol) &&
                     symbol_is_inline(known->symbol);
    known->has_private_copy |= exposure_is_private_archive(known->node, known->unit->home) ||
                               (!is_unseen && exposure_is_private_archive(known->node, unit->home));
    if (outranks(linker, symbol, known->symbol)) {
        known->symbol = symbol;
        known->unit = unit;
    }
}

static void mention(Linker *linker, const Definition *definition, Use use)
{
    const Image *image = linker->node->image;
    // The link line's own unit has no source.
    if (use.symbol && image && (use.unit->source || use.unit->home != linker->node) &&
        (linker->graph->options.lists_mentions || image->target->boundary == BOUNDARY_AUTOMATIC))
        vec_push(linker->arena, &linker->node->mentions, (Mention){definition, use});
}

static void add_need(Linker *linker, Need need)
{
    if (linker->has_archives && linker->node->linker == LINKER_MOLD)
        vec_push(linker->arena, &linker->needed, need);
}

// A common symbol may get its value from a member that nothing else needs: Fortran's BLOCK DATA.
static void seek_value(Linker *linker, const Name *name)
{
    add_need(linker, (Need){name, .is_common = true});
    for (const Definition *first = name->offers; first; first = first->next_offer) {
        const Slot *slot = first->node->is_archive ? slot_of(linker, first->node) : NULL;
        for (const Definition *at = slot ? first : NULL; at; at = at->other_member)
            if (linker->node->linker == LINKER_BFD || at->unit->position >= slot->searched)
                at->unit->wanted_by = linker->node;
    }
}

static void define(Linker *linker, Name *name, Unit *unit, const Symbol *symbol)
{
    Node *node = linker->node;
    Definition *definition = own_definition(linker, name);
    if (definition && (node->is_archive || !node->image)) {
        offer_again(linker, definition, unit, symbol);
    } else if (definition) {
        redefine(linker, definition, unit, symbol);
    } else {
        definition = NEW(linker->arena, Definition);
        *definition =
            (Definition){name, symbol, unit, node, symbol->flags, .next = name->definitions};
        definition->position = (uint32_t)node->definitions.count;
        name->definitions = definition;
        name->definition_count++;
        name->is_in_library |= node_is_shared(node);
        vec_push(linker->arena, &node->definitions, definition);
        const Import *import = own_import(linker, name);
        const Definition *taken = import ? import->provider : NULL;
        if (taken && taken->symbol->kind == SYMBOL_FUNCTION && symbol->binding == BINDING_STRONG)
            vec_push(linker->arena, &node->clashes, (Clash){definition, taken->unit});
    }
    if (symbol->binding == BINDING_COMMON && unit->object->format == FORMAT_ELF &&
        linker->has_archives)
        seek_value(linker, name);
    mention(linker, definition, (Use){unit, symbol});
}

static void add_definitions(Linker *linker, Unit *unit)
{
    Graph *graph = linker->graph;
    for (size_t i = 0; i < SECTION_KIND_COUNT; i++)
        linker->node->sizes[i] += unit->object->sizes[i];
    EACH_REF (symbol, unit->object->symbols) {
        if (!is_global_definition(symbol))
            continue;
        Name *name = graph->options.only_used_names ? graph_find_symbol(graph, symbol)
                                                    : graph_intern(linker->arena, graph, symbol);
        if (name)
            define(linker, name, unit, symbol);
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

static void pull(Linker *linker, Unit *member);

// Tells each library that offers the name, so that the walk need look only where it is wanted.
static void seek(Linker *linker, const Import *import)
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

static Import *import_of(Linker *linker, Name *name)
{
    if (!own_import(linker, name)) {
        Import *import = NEW(linker->arena, Import);
        *import = (Import){name, linker->node, .optional = true, .next = name->imports};
        // Most have one use, and an array would start with room for four.
        import->uses.items = NEW(linker->arena, Use);
        import->uses.capacity = 1;
        name->imports = import;
        vec_push(linker->arena, &linker->node->imports, import);
    }
    return name->imports;
}

// `use` is empty for a name that no object asks for.
static void add_use(Linker *linker, Name *name, Use use)
{
    bool is_optional = use.symbol && use.symbol->binding == BINDING_WEAK;
    if (!is_optional)
        add_need(linker, (Need){.name = name});
    Definition *definition = own_target(linker, name);
    if (definition) {
        definition->flags |= use.symbol ? use.symbol->flags : 0;
        mention(linker, definition, use);
        return;
    }
    Import *import = import_of(linker, name);
    if (use.symbol) {
        vec_push(linker->arena, &import->uses, use);
        import->flags |= use.symbol->flags;
    }
    // In lld, an object's first reference replaces a library's.
    import->for_library &= !is_optional || linker->node->linker != LINKER_LOOKS_BACK;
    if (import->optional && !is_optional) {
        import->optional = false;
        if (!linker->node->is_archive)
            seek(linker, import);
    }
}

// Under --wrap, a reference may stand for another name than its own.
static Name *intern_reference(const Linker *linker, const Symbol *symbol)
{
    const char *name = link_policy_redirect(linker->arena, &linker->node->policy, symbol->name);
    Symbol redirected = {name, .flags = symbol->flags};
    return graph_intern(linker->arena, linker->graph, name == symbol->name ? symbol : &redirected);
}

// What a library that is already linked imports is the loader's business.
static void add_references(Linker *linker, const Unit *unit)
{
    if (unit->object->kind != OBJECT_RELOCATABLE && !linker->graph->options.lists_linked_imports)
        return;
    Name **used = linker->node->policy.wrapped.count ? NULL : unit->used;
    EACH_REF (symbol, unit->object->symbols)
        if (!(symbol->flags & SYMBOL_DEFINED))
            add_use(linker, used ? *used++ : intern_reference(linker, symbol), (Use){unit, symbol});
}

static void require(Linker *linker, const char *text)
{
    add_use(linker, graph_intern(linker->arena, linker->graph, &(Symbol){.name = text}), (Use){0});
}

static void pull(Linker *linker, Unit *member)
{
    if (member->pulled_by.count && vec_last(member->pulled_by) == linker->node)
        return;
    linker->took_outside_member |= !member->home->image;
    slot_of(linker, member->home)->edge->used = true;
    vec_push(linker->arena, &member->pulled_by, linker->node);
    vec_push(linker->arena, &linker->node->units, member);
    add_definitions(linker, member);
    add_references(linker, member);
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
    if (linker->commons == COMMONS_UNASKED)
        linker->commons = driver_lld_pulls_for_commons(linker->arena, linker->graph->model, node)
                              ? COMMONS_PULL
                              : COMMONS_STAY;
    return linker->commons == COMMONS_PULL;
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
    import_of(linker, name)->for_library = true;
    add_need(linker, (Need){.name = name});
    Import *import = name->imports;
    seek(linker, import);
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
    if (is_news && linker->has_archives && model_rules(linker->graph->model)->has_flat_namespace)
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
        return outranks(linker, offer->symbol, best->symbol);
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

// mold first takes all that is to be linked in any case, wherever it stands. Each name that this
// leaves open pulls its best offer, even if a member that was pulled before defines it too.
static void pull_as_mold(Linker *linker)
{
    Node *node = linker->node;
    EACH_REF (edge, node->links)
        if (edge->keep)
            (edge->node->is_archive ? search_archive : pass_library)(linker, edge);
    VEC(const Symbol *) taken = {0}; // by Definition.position
    EACH (definition, node->definitions)
        vec_push(linker->arena, &taken, definition->symbol);
    for (size_t i = 0; i < linker->needed.count; i++) {
        Need need = linker->needed.items[i];
        const Definition *own = own_definition(linker, need.name);
        const Symbol *known =
            own && own->position < taken.count ? taken.items[own->position] : NULL;
        if (known && (rank_of(known) == RANK_STRONG || rank_of(known) == RANK_WEAK))
            continue;
        const Definition *best = best_offer(linker, need.name);
        if (!best || (rank_of(best->symbol) == RANK_COMMON && (known || need.is_common)))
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

static void walk_link_line(Linker *linker)
{
    Node *node = linker->node;
    const PlatformRules *rules = model_rules(linker->graph->model);
    EACH (required, node->policy.required) {
        const char *name =
            text_after(required, rules->has_import_libraries ? "__imp_" : rules->symbol_prefix);
        require(linker, name ? name : required);
    }
    if (node_is_program(node))
        require(linker, node->policy.starts_wide ? "wmain" : "main");
    if (node->linker == LINKER_MOLD) {
        pull_as_mold(linker);
        return;
    }
    const Edge *links = node->links.items;
    linker->took_outside_member = false;
    for (size_t start = 0, end = 1; start < node->links.count; start = end++) {
        while (end < node->links.count && links[end].group &&
               links[end].group == links[start].group)
            end++;
        search_group(linker, start, end);
    }
    // Outside libraries are listed last, and may really stand before any of the project's.
    for (size_t i = 0; linker->took_outside_member && i < node->image->links.count; i++) {
        size_t before = node->units.count;
        search_group(linker, i, i + 1);
        if (node->units.count > before)
            search_group(linker, 0, node->links.count);
    }
}

// Forgets the imports that a later member turned out to define, and those of libraries.
static void drop_resolved_imports(Linker *linker)
{
    Node *node = linker->node;
    EACH (import, node->imports) {
        Definition *definition =
            (import->optional ? own_definition : own_target)(linker, import->name);
        if (definition || (import->optional && !import->uses.count))
            import->name->imports = import->next;
        if (!definition)
            continue;
        definition->flags |= import->flags;
        EACH (use, import->uses)
            mention(linker, definition, use);
    }
    vec_filter(&node->imports, import, own_import(linker, import->name));
}

// The link line's definitions give way to any of the objects'.
static void add_line_definitions(Linker *linker, Unit *line)
{
    EACH_REF (symbol, line->object->symbols) {
        Name *name = graph_intern(linker->arena, linker->graph, symbol);
        Definition *own = own_definition(linker, name);
        if (own && model_rules(linker->graph->model)->has_def_files)
            own->flags |= symbol->flags & SYMBOL_EXPORTED;
        if (own || !is_global_definition(symbol))
            continue;
        // A second name is of its original's kind. GNU ld gives it the visibility too.
        const Definition *original =
            symbol->renamed
                ? graph_definition(graph_find(linker->graph, symbol->renamed), linker->node)
                : NULL;
        symbol->kind = original ? original->symbol->kind : symbol->kind;
        if (original && linker->node->linker == LINKER_BFD && !(original->flags & SYMBOL_EXPORTED))
            symbol->flags &= ~(unsigned)SYMBOL_EXPORTED;
        define(linker, name, line, symbol);
    }
}

static bool link_image(Linker *linker, Diags *diags)
{
    Graph *graph = linker->graph;
    Unit *line = line_unit_read(linker->arena, graph->model, linker->node, diags);
    if (!line)
        return false;
    // Mentions serve to divide the units among parts, and the link line belongs to no part.
    bool has_line = !graph->options.lists_mentions;
    if (has_line)
        add_references(linker, line);
    walk_link_line(linker);
    if (has_line)
        add_line_definitions(linker, line);
    drop_resolved_imports(linker);
    exposure_decide(linker->arena, graph->model, linker->node);
    return true;
}

static bool link_node(Linker *linker, Node *node, Diags *diags)
{
    linker->node = node;
    linker->has_archives = false;
    linker->needed.count = 0;
    linker->commons = COMMONS_UNASKED;
    EACH_REF (edge, node->links) {
        linker->has_archives |= edge->node->is_archive;
        if (!slot_of(linker, edge->node))
            linker->slots[edge->node->index] = (Slot){.owner = node, .edge = edge};
    }
    EACH (unit, node->units)
        add_definitions(linker, unit);
    if (!node->image)
        return true;
    EACH (unit, node->units)
        add_references(linker, unit);
    if (!node->is_archive)
        return link_image(linker, diags);
    drop_resolved_imports(linker);
    return true;
}

// A thousand programs may each hold a copy of an archive's member, and no link need look at those.
static void publish(const Node *node)
{
    EACH (definition, node->definitions) {
        if (definition->exposure == EXPORTED) {
            definition->next_offer = definition->name->offers;
            definition->name->offers = definition;
        }
    }
}

// A link takes such an archive's members without asking what they define.
static bool is_only_taken_whole(const Graph *graph, const Node *archive)
{
    return graph->options.inputs && archive->is_archive &&
           !vec_any(graph->nodes.items[0]->links, edge, edge.node == archive && !edge.keep);
}

// Archives and outside libraries depend on nothing, and the other nodes are in dependency order.
bool link_nodes(Arena *arena, Graph *graph, Diags *diags)
{
    Linker linker = {arena, graph,
                     .slots = NEW_ARRAY(arena, Slot, graph->nodes.count + graph->outside.count)};
    bool *is_linked = NEW_ARRAY(arena, bool, graph->nodes.count + graph->outside.count);
    Nodes order = {0};
    EACH (node, graph->outside)
        if (!is_only_taken_whole(graph, node))
            vec_push(arena, &order, node);
    EACH (node, graph->nodes)
        if (node->is_read && node->is_archive)
            vec_push(arena, &order, node);
    EACH (node, graph->nodes) {
        EACH (edge, node->links)
            is_linked[edge.node->index] = true;
        if (node->is_read && !node->is_archive)
            vec_push(arena, &order, node);
    }
    EACH (node, order) {
        if (!link_node(&linker, node, diags))
            return false;
        if (is_linked[node->index])
            publish(node);
    }
    return true;
}
