#include "split/lld_order.h"

typedef enum { UNSEEN, WANTED, PLACED } State;

typedef struct {
    Arena *arena;
    const Graph *graph;
    const Node *node;
    State **states; // by Node.index and Unit.position
    size_t *passed; // by Node.index: how many of an archive's members can be fetched
} LldWalk;

static LldWalk start_walk(Arena *arena, const Graph *graph, const Node *node)
{
    size_t count = graph->nodes.count + graph->outside.count;
    LldWalk walk = {arena, graph, node, NEW_ARRAY(arena, State *, count),
                    NEW_ARRAY(arena, size_t, count)};
    EACH (library, graph->outside)
        walk.states[library->index] = NEW_ARRAY(arena, State, library->units.count);
    return walk;
}

static State *state_of(const LldWalk *walk, const Unit *unit)
{
    return &walk->states[unit->home->index][unit->position];
}

// Whether the unit is new to the order.
static bool place(const LldWalk *walk, const Unit *unit)
{
    bool is_new = *state_of(walk, unit) != PLACED;
    *state_of(walk, unit) = PLACED;
    return is_new;
}

// The member that a use of the name makes the linker fetch now, if any.
static Unit *want(const LldWalk *walk, const char *name)
{
    const Definition *definition = graph_definition(graph_find(walk->graph, name), walk->node);
    Unit *unit = definition ? definition->unit : NULL;
    if (!unit || !unit->object->member || *state_of(walk, unit) == PLACED)
        return NULL;
    *state_of(walk, unit) = WANTED;
    return unit->position < walk->passed[unit->home->index] && place(walk, unit) ? unit : NULL;
}

static bool is_strong_use(const Symbol *symbol)
{
    return !(symbol->flags & SYMBOL_DEFINED) && symbol->binding != BINDING_WEAK;
}

typedef struct {
    Unit *unit;
    size_t next; // symbol
} Visit;

static void load(const LldWalk *walk, Unit *first, Units *units)
{
    VEC(Visit) stack = {0};
    if (place(walk, first))
        vec_push(walk->arena, &stack, (Visit){first, 0});
    while (stack.count) {
        Visit *visit = &vec_last(stack);
        if (visit->next == visit->unit->object->symbols.count) {
            vec_push(walk->arena, units, visit->unit);
            stack.count--;
            continue;
        }
        const Symbol *symbol = &visit->unit->object->symbols.items[visit->next++];
        Unit *member = is_strong_use(symbol) ? want(walk, symbol->name) : NULL;
        if (member)
            vec_push(walk->arena, &stack, (Visit){member, 0});
    }
}

// A member is fetched at once, and comes before the unit that wanted it.
Units lld_order_macho(Arena *arena, const Graph *graph, const Node *node)
{
    LldWalk walk = start_walk(arena, graph, node);
    Units units = {0};
    EACH (name, node->policy.required)
        want(&walk, name + (*name == '_'));
    EACH (edge, node->links) {
        size_t *passed = &walk.passed[edge.node->index];
        EACH (unit, edge.node->units) {
            *passed += !edge.keep && unit->position == *passed;
            if (unit->pulled_by.count && (edge.keep || *state_of(&walk, unit) == WANTED))
                load(&walk, unit, &units);
        }
    }
    EACH (unit, node->units)
        load(&walk, unit, &units);
    return units;
}
