// Nodes are linked one at a time, and each adds to the front of a name's lists. So "does this node
// define the name?" is a look at the first entry, whatever the size of the project.
#include "graph/passes.h"

#include "graph/exposure.h"
#include "graph/linker.h"

// Only mold lets a weak definition win over a common symbol.
bool linker_prefers(const Linker *linker, const Symbol *symbol, const Symbol *other)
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
    if (linker_prefers(linker, symbol, known->symbol)) {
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
    if (symbol->binding == BINDING_COMMON && unit->object->format == FORMAT_ELF)
        walk_seek_value(linker, name);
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

Import *linker_import(Linker *linker, Name *name)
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
        walk_note_use(linker, name);
    Definition *definition = own_target(linker, name);
    if (definition) {
        definition->flags |= use.symbol ? use.symbol->flags : 0;
        mention(linker, definition, use);
        return;
    }
    Import *import = linker_import(linker, name);
    if (use.symbol) {
        vec_push(linker->arena, &import->uses, use);
        import->flags |= use.symbol->flags;
    }
    // In lld, an object's first reference replaces a library's.
    import->for_library &= !is_optional || linker->node->linker != LINKER_LOOKS_BACK;
    if (import->optional && !is_optional) {
        import->optional = false;
        if (!linker->node->is_archive)
            walk_seek(linker, import);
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

void linker_add_member(Linker *linker, Unit *member)
{
    vec_push(linker->arena, &member->pulled_by, linker->node);
    vec_push(linker->arena, &linker->node->units, member);
    add_definitions(linker, member);
    add_references(linker, member);
}

static void require(Linker *linker, const char *text)
{
    add_use(linker, graph_intern(linker->arena, linker->graph, &(Symbol){.name = text}), (Use){0});
}

static void add_required(Linker *linker)
{
    const Node *node = linker->node;
    const PlatformRules *rules = model_rules(linker->graph->model);
    EACH (required, node->policy.required) {
        const char *name =
            text_after(required, rules->has_import_libraries ? "__imp_" : rules->symbol_prefix);
        require(linker, name ? name : required);
    }
    if (node_is_program(node))
        require(linker, node->policy.starts_wide ? "wmain" : "main");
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
    add_required(linker);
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
    walk_begin(linker);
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
    Linker linker = {arena, graph, .walk = walk_create(arena, graph)};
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
