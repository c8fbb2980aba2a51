// A variant of the feedback arc set problem. Annealing puts the nodes in layers that fit, with few
// arcs leading upwards. Removing those confines every cycle to one layer. Any that are not needed
// for that are then put back.
#include "plan/untangle.h"

#include "plan/random.h"

enum {
    SWEEPS = 400,
    MOST_RUNS = 24,
    RUN_WORK = 40 * 1000,             // runs, times arcs
    RESTORING_WORK = 2 * 1000 * 1000, // trials, times arcs
};

typedef struct {
    const CyclicGraph *graph;
    Lists arcs_at;
    uint32_t layer_count;
    uint32_t *layer_of;
    uint64_t *loads; // by layer
} Layering;

static bool is_backward(const Layering *layering, const Arc *arc)
{
    uint32_t from = layering->layer_of[arc->from], to = layering->layer_of[arc->to];
    return from < to || (arc->both_ways && from != to);
}

static double overload(const Layering *layering, uint32_t layer)
{
    uint64_t load = layering->loads[layer], capacity = layering->graph->capacity;
    return load > capacity ? (double)(load - capacity) / (double)capacity : 0;
}

static void place(Layering *layering, uint32_t node, uint32_t layer)
{
    layering->loads[layering->layer_of[node]] -= layering->graph->loads[node];
    layering->loads[layer] += layering->graph->loads[node];
    layering->layer_of[node] = layer;
}

// The terms of the cost that moving `node` between these two layers can change.
static double local_cost(const Layering *layering, uint32_t node, Pair layers, double penalty)
{
    double cost = penalty * (overload(layering, layers.from) + overload(layering, layers.to));
    EACH (index, lists_get(&layering->arcs_at, node)) {
        const Arc *arc = &layering->graph->arcs.items[index];
        cost += is_backward(layering, arc) ? arc->weight : 0;
    }
    return cost;
}

static void anneal_layers(Layering *layering, uint32_t sweeps, Random *random)
{
    uint32_t count = layering->graph->node_count;
    double scale = 0, penalty = 1;
    EACH (arc, layering->graph->arcs)
        scale += (double)arc.weight / count;
    for (uint32_t sweep = 0; sweep < sweeps; sweep++) {
        double left = 1 - (double)sweep / sweeps, temperature = 0.1 + scale * left * left / 2;
        for (uint32_t node = 0; node < count; node++) {
            Pair move = {layering->layer_of[node], random_below(random, layering->layer_count - 1)};
            move.to += move.to >= move.from;
            double before = local_cost(layering, node, move, penalty);
            place(layering, node, move.to);
            if (local_cost(layering, node, move, penalty) - before >
                temperature * random_tolerance(random))
                place(layering, node, move.from);
        }
        bool overloaded = false;
        for (uint32_t layer = 0; layer < layering->layer_count; layer++)
            overloaded |= overload(layering, layer) > 0;
        penalty *= overloaded ? 1.2 : penalty > 1 ? 0.95 : 1;
    }
}

static bool cycles_fit(const CyclicGraph *graph, const bool *removed)
{
    Arena scratch = {0};
    Pairs kept = {0};
    for (size_t i = 0; i < graph->arcs.count; i++) {
        Arc arc = graph->arcs.items[i];
        if (!removed[i])
            vec_push(&scratch, &kept, (Pair){arc.from, arc.to});
        if (!removed[i] && arc.both_ways)
            vec_push(&scratch, &kept, (Pair){arc.to, arc.from});
    }
    Lists uses = lists_from_pairs(&scratch, graph->node_count, kept);
    uint32_t *cycle_of = NEW_ARRAY(&scratch, uint32_t, graph->node_count);
    uint64_t *loads = NEW_ARRAY(&scratch, uint64_t, lists_components(&scratch, &uses, cycle_of));
    bool fit = true;
    for (uint32_t node = 0; node < graph->node_count; node++)
        fit &= (loads[cycle_of[node]] += graph->loads[node]) <= graph->capacity;
    arena_free(&scratch);
    return fit;
}

// Puts back all of `arcs` if it can, and else what it can of each half.
static void restore(const CyclicGraph *graph, Numbers arcs, bool *removed, size_t *trials)
{
    if (!arcs.count || !*trials)
        return;
    --*trials;
    EACH (arc, arcs)
        removed[arc] = false;
    if (cycles_fit(graph, removed))
        return;
    EACH (arc, arcs)
        removed[arc] = true;
    size_t half = arcs.count / 2;
    if (half) {
        restore(graph, (Numbers){arcs.items, half, 0}, removed, trials);
        restore(graph, (Numbers){arcs.items + half, arcs.count - half, 0}, removed, trials);
    }
}

// Returns the weight removed.
static uint64_t remove_backward_arcs(Arena *scratch, const Layering *layering, bool *removed)
{
    const CyclicGraph *graph = layering->graph;
    Numbers backward = {0};
    for (uint32_t i = 0; i < graph->arcs.count; i++) {
        // A layer that is still too heavy loses the arcs inside it too.
        const Arc *arc = &graph->arcs.items[i];
        uint32_t layer = layering->layer_of[arc->from];
        removed[i] = is_backward(layering, arc) ||
                     (layer == layering->layer_of[arc->to] && overload(layering, layer) > 0);
        if (removed[i])
            vec_push(scratch, &backward, i);
    }
    size_t trials = RESTORING_WORK / (graph->arcs.count + 1) + 64;
    restore(graph, backward, removed, &trials);
    uint64_t weight = 0;
    EACH (index, backward)
        weight += removed[index] ? graph->arcs.items[index].weight : 0;
    return weight;
}

bool *untangle(Arena *arena, const CyclicGraph *graph)
{
    Arena scratch = {0};
    Pairs ends = {0};
    size_t arc_count = graph->arcs.count;
    for (uint32_t i = 0; i < arc_count; i++) {
        vec_push(&scratch, &ends, (Pair){graph->arcs.items[i].from, i});
        vec_push(&scratch, &ends, (Pair){graph->arcs.items[i].to, i});
    }
    uint64_t total = 0, least = UINT64_MAX;
    for (uint32_t node = 0; node < graph->node_count; node++)
        total += graph->loads[node];

    Layering layering = {graph, .arcs_at = lists_from_pairs(&scratch, graph->node_count, ends)};
    bool *best = NEW_ARRAY(arena, bool, arc_count);
    bool *removed = NEW_ARRAY(&scratch, bool, arc_count);
    Random random = {0};
    for (uint32_t run = 0; run < MOST_RUNS && run * arc_count < RUN_WORK && least > 1; run++) {
        layering.layer_count = (uint32_t)(total / graph->capacity) + 2 + run % 3;
        layering.layer_of = NEW_ARRAY(&scratch, uint32_t, graph->node_count);
        layering.loads = NEW_ARRAY(&scratch, uint64_t, layering.layer_count);
        layering.loads[0] = total;
        anneal_layers(&layering, SWEEPS, &random);
        uint64_t weight = remove_backward_arcs(&scratch, &layering, removed);
        if (weight < least) {
            least = weight;
            memcpy(best, removed, arc_count * sizeof *best);
        }
    }
    arena_free(&scratch);
    return best;
}
