#include "graph/reach.h"

RootSet roots_empty(Arena *arena, const Reach *reach)
{
    size_t count = reach->roots.count / 64 + 1;
    return (RootSet){NEW_ARRAY(arena, uint64_t, count), 0, count};
}

static void put(RootSet set, size_t root)
{
    set.words[root / 64] |= UINT64_C(1) << root % 64;
}

static RootSet trimmed(RootSet set)
{
    while (set.first < set.end && !set.words[set.first])
        set.first++;
    while (set.first < set.end && !set.words[set.end - 1])
        set.end--;
    return set;
}

// `a`, cut down to the range of bit words that `b` has too.
static RootSet overlap(RootSet a, RootSet b)
{
    return (RootSet){a.words, a.first > b.first ? a.first : b.first, a.end < b.end ? a.end : b.end};
}

void roots_add(RootSet set, RootSet more)
{
    roots_add_common(set, more, more);
}

void roots_add_common(RootSet set, RootSet a, RootSet b)
{
    a = overlap(a, b);
    for (size_t i = a.first; i < a.end; i++)
        set.words[i] |= a.words[i] & b.words[i];
}

bool roots_meet(RootSet a, RootSet b)
{
    a = overlap(a, b);
    for (size_t i = a.first; i < a.end; i++)
        if (a.words[i] & b.words[i])
            return true;
    return false;
}

const Target *roots_pick(const Reach *reach, RootSet a, RootSet b, RootSet except)
{
    a = overlap(a, b);
    for (size_t i = a.first; i < a.end; i++) {
        uint64_t word = a.words[i] & b.words[i] & ~except.words[i];
        if (word)
            return reach->roots.items[i * 64 + (size_t)__builtin_ctzll(word)];
    }
    return NULL;
}

static bool *find_linked_targets(Arena *arena, const Model *model)
{
    bool *linked = NEW_ARRAY(arena, bool, model->targets.count);
    EACH (image, model->images)
        EACH (link, image->links)
            linked[link.image->target->index] |= link.image->target != image->target;
    return linked;
}

bool reach_stays_loaded(const Reach *reach, const Graph *graph, const Node *node, Edge edge)
{
    // Mach-O linkers keep every library. Where a link is in doubt, nothing is said to be dropped.
    return edge.used || edge.keep || reach->registers[edge.node->index] || edge.node->is_archive ||
           !node->is_resolved || model_rules(graph->model)->keeps_unused_libraries;
}

// By image: whether dependents load it for the sake of its initialisers, or those of its libraries.
static bool *find_registering(Arena *arena, const Graph *graph)
{
    bool *registers = NEW_ARRAY(arena, bool, graph->nodes.count + graph->outside.count);
    EACH (node, graph->nodes) {
        if (!node->image->kept_if_registering)
            continue;
        registers[node->index] = node->image->links_initializers;
        EACH (unit, node->units)
            if (unit->home == node || (unit->home->image && unit->home->image->keep))
                registers[node->index] |= object_may_register(unit->object);
        EACH (edge, node->links)
            registers[node->index] |= registers[edge.node->index];
    }
    return registers;
}

static void spread(Reach *reach, const Graph *graph, const Node *node)
{
    RootSet declared = trimmed(reach->declared[node->index]),
            loaded = trimmed(reach->loaded[node->index]);
    const Target *latest = NULL; // whose umbrella has been seen to load
    EACH (edge, node->links) {
        roots_add(reach->declared[edge.node->index], declared);
        // An archive's dependencies are on the link line of each image that takes it.
        if (node->is_archive || !reach_stays_loaded(reach, graph, node, edge))
            continue;
        roots_add(reach->loaded[edge.node->index], loaded);
        if (!edge.by_umbrella || edge.node->image->target == latest)
            continue;
        latest = edge.node->image->target;
        EACH (sibling, latest->images)
            roots_add(reach->loaded[sibling->index], loaded);
    }
}

Reach *reach_compute(Arena *arena, const Graph *graph)
{
    Reach *reach = NEW(arena, Reach);
    const bool *linked = find_linked_targets(arena, graph->model);
    EACH (target, graph->model->targets)
        if (target->images.count > (linked[target->index] && target->kind != KIND_EXECUTABLE))
            vec_push(arena, &reach->roots, target);

    size_t count = graph->nodes.count + graph->outside.count;
    reach->declared = NEW_ARRAY(arena, RootSet, count);
    reach->loaded = NEW_ARRAY(arena, RootSet, count);
    for (size_t i = 0; i < count; i++) {
        reach->declared[i] = roots_empty(arena, reach);
        reach->loaded[i] = roots_empty(arena, reach);
    }
    reach->tops = roots_empty(arena, reach);
    reach->programs = roots_empty(arena, reach);
    for (size_t i = 0; i < reach->roots.count; i++) {
        const Target *root = reach->roots.items[i];
        if (root->kind == KIND_EXECUTABLE)
            put(reach->programs, i);
        if (root->kind == KIND_EXECUTABLE || (!linked[root->index] && root->kind != KIND_STATIC))
            put(reach->tops, i);
        EACH (image, root->images) {
            put(reach->declared[image->index], i);
            put(reach->loaded[image->index], i);
        }
    }
    reach->registers = find_registering(arena, graph);
    for (size_t i = graph->nodes.count; i--;)
        spread(reach, graph, graph->nodes.items[i]);
    EACH (library, graph->outside)
        spread(reach, graph, library);
    for (size_t i = 0; i < count; i++) {
        reach->declared[i] = trimmed(reach->declared[i]);
        reach->loaded[i] = trimmed(reach->loaded[i]);
    }
    return reach;
}
