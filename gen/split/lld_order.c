#include "split/lld_order.h"

typedef enum { UNSEEN, WANTED, PLACED } State;

typedef struct {
    Arena *arena;
    const Graph *graph;
    const Node *node;
    State **states;  // by Node.index and Unit.position
    bool *is_passed; // by Node.index
} Walk;

static Walk start_walk(Arena *arena, const Graph *graph, const Node *node)
{
    size_t count = graph->nodes.count + graph->outside.count;
    Walk walk = {arena, graph, node, NEW_ARRAY(arena, State *, count),
                 NEW_ARRAY(arena, bool, count)};
    EACH (library, graph->outside)
        walk.states[library->index] = NEW_ARRAY(arena, State, library->units.count);
    return walk;
}

static State *state_of(const Walk *walk, const Unit *unit)
{
    return &walk->states[unit->home->index][unit->position];
}

// Whether the unit is new to the order.
static bool place(const Walk *walk, const Unit *unit)
{
    bool is_new = *state_of(walk, unit) != PLACED;
    *state_of(walk, unit) = PLACED;
    return is_new;
}

// The member that a use of the name makes the linker fetch now, if any.
static Unit *want(const Walk *walk, const char *name)
{
    const Definition *definition = graph_definition(graph_find(walk->graph, name), walk->node);
    Unit *unit = definition ? definition->unit : NULL;
    if (!unit || !unit->object->member || *state_of(walk, unit) == PLACED)
        return NULL;
    *state_of(walk, unit) = WANTED;
    return walk->is_passed[unit->home->index] && place(walk, unit) ? unit : NULL;
}

static bool is_strong_use(const Symbol *symbol)
{
    return !(symbol->flags & SYMBOL_DEFINED) && symbol->binding != BINDING_WEAK;
}

static void queue_wanted(const Walk *walk, const Unit *user, Units *queue)
{
    EACH_REF (symbol, user->object->symbols) {
        Unit *member = is_strong_use(symbol) ? want(walk, symbol->name) : NULL;
        if (member)
            vec_push(walk->arena, queue, member);
    }
}

// Members wait in a queue until the whole line has been read.
Units lld_order_coff(Arena *arena, const Graph *graph, const Node *node)
{
    Walk walk = start_walk(arena, graph, node);
    Units units = {0}, queue = {0};
    EACH (name, node->policy.required)
        want(&walk, name);
    EACH (edge, node->links) {
        walk.is_passed[edge.node->index] = !edge.keep;
        EACH (unit, edge.node->units) {
            if (!unit->pulled_by.count || !(edge.keep || *state_of(&walk, unit) == WANTED) ||
                !place(&walk, unit))
                continue;
            vec_push(arena, edge.keep ? &units : &queue, unit);
            if (edge.keep)
                queue_wanted(&walk, unit, &queue);
        }
    }
    // What only an export asks for comes last.
    for (size_t next = 0, left = 0; next < queue.count || left < node->units.count;) {
        if (next < queue.count)
            queue_wanted(&walk, queue.items[next++], &queue);
        else if (place(&walk, node->units.items[left++]))
            vec_push(arena, &queue, node->units.items[left - 1]);
    }
    vec_append(arena, &units, queue);
    return units;
}
