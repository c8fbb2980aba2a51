// A source goes to its part. An archive's member has none, so it follows what it is bound to, or
// else the first unit that uses it.
#include "graph/division.h"

#include "graph/laziness.h"

// The units of one node, in groups that bonds hold together.
typedef struct {
    Arena *arena;
    const Node *node;
    Map members;       // by key_of: where an archive's member is among the node's units
    uint32_t *leaders; // by unit: a forest with a tree for each group
    uint32_t *parts;   // by a group's root: a position among the image's parts, or NONE
    Separations separations;
    Loading *loadings; // by unit
} Division;

static const char *key_of(Arena *arena, const Unit *unit)
{
    return text_format(arena, "%zx %zx", unit->home->index, unit->position);
}

// NONE for the link line, which is no unit of the node's.
static uint32_t index_of(const Division *division, const Unit *unit)
{
    const Node *node = division->node;
    if (unit->home == node)
        return unit->source ? (uint32_t)unit->position : NONE;
    Unit **place = map_get(&division->members, key_of(division->arena, unit));
    return place ? (uint32_t)(place - node->units.items) : NONE;
}

static uint32_t root_of(const Division *division, uint32_t index)
{
    uint32_t *leaders = division->leaders;
    while (leaders[index] != index)
        index = leaders[index] = leaders[leaders[index]];
    return index;
}

static uint32_t part_of(const Division *division, const Unit *unit)
{
    uint32_t index = index_of(division, unit);
    return index == NONE ? 0 : division->parts[root_of(division, index)];
}

static void follow_bond(Division *division, Bond bond)
{
    uint32_t user = index_of(division, bond.user), definer = index_of(division, bond.definer);
    if (user == NONE || definer == NONE)
        return;
    user = root_of(division, user);
    definer = root_of(division, definer);
    uint32_t *parts = division->parts;
    if (parts[user] == NONE) {
        division->leaders[user] = definer;
    } else if (parts[definer] == NONE) {
        division->leaders[definer] = user;
    } else if (parts[user] != parts[definer]) {
        Part **named = division->node->image->parts.items;
        vec_push(division->arena, &division->separations,
                 (Separation){bond, named[parts[user]], named[parts[definer]]});
    }
}

static bool is_reference(const Mention *mention)
{
    return !(mention->use.symbol->flags & SYMBOL_DEFINED);
}

static Loading *loading_of(const void *context, const Unit *unit)
{
    const Division *division = context;
    uint32_t index = index_of(division, unit);
    return index == NONE ? NULL : &division->loadings[index];
}

static bool is_lazy(const Division *division, uint32_t part)
{
    return part != NONE && division->node->image->parts.items[part]->is_lazy;
}

static void fill_lazy_parts(Division *division)
{
    const Node *node = division->node;
    division->loadings = NEW_ARRAY(division->arena, Loading, node->units.count);
    for (uint32_t i = 0; i < node->units.count; i++)
        division->loadings[i] =
            (Loading){is_lazy(division, division->parts[i]) ? division->parts[i] : LOADS_EAGERLY,
                      laziness_is_taken_by_need(node, node->units.items[i])};
    EACH (definition, node->definitions)
        if (definition->exposure == EXPORTED && loading_of(division, definition->unit) &&
            laziness_owes_data(definition, BOUNDARY_AUTOMATIC))
            loading_of(division, definition->unit)->follows_users = false;
    laziness_follow_users(division->arena, node, (Loadings){loading_of, division});
    laziness_prefer_eager(division->arena, node, (Loadings){loading_of, division});
    for (uint32_t i = 0; i < node->units.count; i++)
        if (division->loadings[i].follows_users)
            division->parts[i] = division->loadings[i].part;
}

// A member comes after the user that pulled it in, so one pass in order places all.
static void follow_users(const Division *division)
{
    const Node *node = division->node;
    uint32_t *first_user = numbers_filled(division->arena, node->units.count, NONE);
    EACH_REF (mention, node->mentions) {
        const Unit *definer = mention->definition->unit;
        if (definer->home == node || !is_reference(mention))
            continue;
        uint32_t *first = &first_user[index_of(division, definer)];
        uint32_t user = index_of(division, mention->use.unit);
        if (user < *first && !is_lazy(division, part_of(division, mention->use.unit)))
            *first = user;
    }
    uint32_t last = (uint32_t)node->image->parts.count - 1;
    while (last && is_lazy(division, last))
        last--;
    for (uint32_t i = 0; i < node->units.count; i++) {
        uint32_t *part = &division->parts[root_of(division, i)];
        if (*part == NONE && first_user[i] != NONE)
            *part = division->parts[root_of(division, first_user[i])];
        if (*part == NONE)
            *part = last;
    }
}

static Division divide(Arena *arena, const Graph *graph, const Node *node)
{
    size_t count = node->units.count;
    Division division = {arena, node, .leaders = NEW_ARRAY(arena, uint32_t, count),
                         .parts = numbers_filled(arena, count, NONE)};
    Parts parts = node->image->parts;
    uint32_t *positions = NEW_ARRAY(arena, uint32_t, graph->model->parts.count);
    for (uint32_t i = 0; i < parts.count; i++)
        positions[parts.items[i]->index] = i;
    for (uint32_t i = 0; i < count; i++) {
        Unit **place = &node->units.items[i];
        division.leaders[i] = i;
        const Part *part = (*place)->home == node
                               ? (*place)->source->part
                               : map_get(&node->image->member_parts, (*place)->label);
        if (part)
            division.parts[i] = positions[part->index];
        if ((*place)->home != node)
            map_put(arena, &division.members, key_of(arena, *place), place);
    }
    if (vec_any(parts, part, part->is_lazy))
        fill_lazy_parts(&division);
    Bonds bonds = bonds_find(arena, graph, node);
    EACH (bond, bonds)
        follow_bond(&division, bond);
    follow_users(&division);
    return division;
}

Separations division_separations(Arena *arena, const Graph *graph, const Node *node)
{
    return divide(arena, graph, node).separations;
}

// What a node of the original graph has become.
typedef struct {
    Node *files; // one, or one for each part
    size_t count;
    Division division; // only in the second case
} DividedNode;

typedef struct {
    Arena *arena;
    DividedNode *files; // by the original Node.index
    Graph *graph;
} Divider;

static bool is_divided(const Node *node)
{
    return node->is_read && image_is_divided(node->image);
}

// The file of a project's node that holds the unit.
static Node *own_file_of(const Divider *divider, const Node *node, const Unit *unit)
{
    const DividedNode *files = &divider->files[node->index];
    return &files->files[files->count > 1 ? part_of(&files->division, unit) : 0];
}

// An outside library stays as it is.
static const Node *file_of(const Divider *divider, const Node *node, const Unit *unit)
{
    return node->image ? own_file_of(divider, node, unit) : node;
}

static void narrow_to_part(Arena *arena, Image *image, Part **part)
{
    Sources all = image->sources;
    image->name = (*part)->name;
    image->file = (*part)->file;
    image->budget = (*part)->budget;
    image->parts = (Parts){part, 1, 0};
    image->sources = (Sources){0};
    EACH (source, all)
        if (source.part == *part)
            vec_push(arena, &image->sources, source);
}

// They are left empty.
static void add_files(const Divider *divider, const Graph *original, const Node *node)
{
    Arena *arena = divider->arena;
    DividedNode *files = &divider->files[node->index];
    files->count = is_divided(node) ? node->image->parts.count : 1;
    files->files = NEW_ARRAY(arena, Node, files->count);
    if (files->count > 1)
        files->division = divide(arena, original, node);
    for (size_t i = 0; i < files->count; i++) {
        Image *image = NEW(arena, Image);
        *image = *node->image;
        image->index = divider->graph->nodes.count;
        if (files->count > 1)
            narrow_to_part(arena, image, &node->image->parts.items[i]);
        files->files[i] = (Node){image->index,
                                 image->name,
                                 image,
                                 .is_archive = node->is_archive,
                                 .is_read = node->is_read,
                                 .policy = node->policy,
                                 .sections = node->sections,
                                 .linker = node->linker};
        vec_push(arena, &divider->graph->nodes, &files->files[i]);
    }
}

static void add_links(const Divider *divider, const Node *node, Node *file)
{
    Image *image = (Image *)file->image;
    vec_detach(&image->links);
    EACH (link, node->image->links) {
        const DividedNode *files = &divider->files[link.image->index];
        link.declared &= files->count == 1; // it names the library, and none of the parts
        for (size_t i = 0; i < files->count; i++) {
            link.image = (Image *)files->files[i].image;
            vec_push(divider->arena, &image->links, link);
        }
    }
    const DividedNode *own = &divider->files[node->index];
    for (size_t i = 0; i < own->count; i++)
        if (&own->files[i] != file)
            vec_push(divider->arena, &image->links, (Link){.image = (Image *)own->files[i].image});
}

static void add_contents(const Divider *divider, const Node *node)
{
    EACH (unit, node->units) {
        Node *file = own_file_of(divider, node, unit);
        Unit *copy = NEW(divider->arena, Unit);
        *copy = *unit;
        copy->home = file_of(divider, unit->home, unit);
        vec_push(divider->arena, &file->units, copy);
        for (size_t i = 0; i < SECTION_KIND_COUNT; i++)
            file->sizes[i] += unit->object->sizes[i];
    }
    EACH (definition, node->definitions)
        vec_push(divider->arena, &own_file_of(divider, node, definition->unit)->definitions,
                 definition);
}

// `copies` lists those that other files of the node have of the same import.
static void add_use(const Divider *divider, const Import *import, Use use, Import **copies)
{
    Node *file = use.unit ? own_file_of(divider, import->node, use.unit)
                          : divider->files[import->node->index].files;
    Import *copy = *copies;
    while (copy && copy->node != file)
        copy = copy->next;
    if (!copy) {
        copy = NEW(divider->arena, Import);
        *copy = *import;
        copy->node = file;
        vec_detach(&copy->uses);
        copy->flags = 0;
        copy->next = *copies;
        *copies = copy;
        vec_push(divider->arena, &file->imports, copy);
    }
    if (use.unit) {
        vec_push(divider->arena, &copy->uses, use);
        copy->flags |= use.symbol->flags;
    }
}

static Definition *relocated(const Divider *divider, const Definition *definition)
{
    Definition *copy = NEW(divider->arena, Definition);
    *copy = *definition;
    copy->node = file_of(divider, definition->node, definition->unit);
    return copy;
}

static void add_imports(const Divider *divider, const Node *node)
{
    EACH (original, node->imports) {
        Import import = *original, *copies = NULL;
        import.provider = import.provider ? relocated(divider, import.provider) : NULL;
        EACH (use, import.uses)
            add_use(divider, &import, use, &copies);
        if (!import.uses.count)
            add_use(divider, &import, (Use){0}, &copies);
    }
}

// Whatever is hidden is exported to the other files, under a private name.
static void add_crossings(const Divider *divider, const Node *node)
{
    Import **copies = NEW_ARRAY(divider->arena, Import *, node->definitions.count);
    EACH_REF (mention, node->mentions) {
        const Definition *definition = mention->definition;
        if (!is_reference(mention) ||
            file_of(divider, node, mention->use.unit) == file_of(divider, node, definition->unit))
            continue;
        Import import = {definition->name, node, .provider = relocated(divider, definition),
                         .linked = true};
        import.provider->exposure = EXPORTED;
        add_use(divider, &import, mention->use, &copies[definition->position]);
    }
}

const Graph *division_by_file(Arena *arena, const Graph *graph)
{
    if (!vec_any(graph->nodes, node, is_divided(node)))
        return graph;
    Divider divider = {arena, NEW_ARRAY(arena, DividedNode, graph->nodes.count), NEW(arena, Graph)};
    *divider.graph = *graph;
    divider.graph->nodes = (Nodes){0};
    EACH (node, graph->nodes)
        add_files(&divider, graph, node);
    EACH (node, graph->nodes) {
        const DividedNode *files = &divider.files[node->index];
        for (size_t i = 0; i < files->count; i++)
            add_links(&divider, node, &files->files[i]);
        add_contents(&divider, node);
        add_imports(&divider, node);
        if (files->count > 1)
            add_crossings(&divider, node);
    }
    return divider.graph;
}
