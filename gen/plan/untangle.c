// Annealing stacks the nodes in layers that fit, with few strands leading upwards. Removing those
// confines every cycle to a layer. Some of them are not needed for that, and are then put back.
#include "plan/untangle.h"

#include "plan/random.h"

enum {
    SWEEPS = 400,
    MOST_RUNS = 24,
    RUN_WORK = 40 * 1000,             // runs, times strands
    RESTORING_WORK = 2 * 1000 * 1000, // trials, times strands
};

typedef struct {
    const Tangle *tangle;
    Lists strands_at;
    uint32_t layer_count;
    uint32_t *layer_of;
    uint64_t *loads; // by layer
} Stack;

static bool offends(const Stack *stack, const Strand *strand)
{
    uint32_t from = stack->layer_of[strand->from], to = stack->layer_of[strand->to];
    return from < to || (strand->both_ways && from != to);
}

static double overload(const Stack *stack, uint32_t layer)
{
    uint64_t load = stack->loads[layer], capacity = stack->tangle->capacity;
    return load > capacity ? (double)(load - capacity) / (double)capacity : 0;
}

static void place(Stack *stack, uint32_t node, uint32_t layer)
{
    stack->loads[stack->layer_of[node]] -= stack->tangle->loads[node];
    stack->loads[layer] += stack->tangle->loads[node];
    stack->layer_of[node] = layer;
}

// The terms of the cost that moving `node` between these two layers can change.
static double local_cost(const Stack *stack, uint32_t node, Pair layers, double price)
{
    double cost = price * (overload(stack, layers.from) + overload(stack, layers.to));
    EACH (index, lists_get(&stack->strands_at, node)) {
        const Strand *strand = &stack->tangle->strands.items[index];
        cost += offends(stack, strand) ? strand->weight : 0;
    }
    return cost;
}

static void settle(Stack *stack, uint32_t sweeps, Random *random)
{
    uint32_t count = stack->tangle->node_count;
    double stake = 0, price = 1;
    EACH (strand, stack->tangle->strands)
        stake += (double)strand.weight / count;
    for (uint32_t sweep = 0; sweep < sweeps; sweep++) {
        double left = 1 - (double)sweep / sweeps, temperature = 0.1 + stake * left * left / 2;
        for (uint32_t node = 0; node < count; node++) {
            Pair move = {stack->layer_of[node], random_below(random, stack->layer_count - 1)};
            move.to += move.to >= move.from;
            double before = local_cost(stack, node, move, price);
            place(stack, node, move.to);
            if (local_cost(stack, node, move, price) - before >
                temperature * random_tolerance(random))
                place(stack, node, move.from);
        }
        bool overloaded = false;
        for (uint32_t layer = 0; layer < stack->layer_count; layer++)
            overloaded |= overload(stack, layer) > 0;
        price *= overloaded ? 1.2 : price > 1 ? 0.95 : 1;
    }
}

static bool cycles_fit(const Tangle *tangle, const bool *removed)
{
    Arena scratch = {0};
    Pairs arcs = {0};
    for (size_t i = 0; i < tangle->strands.count; i++) {
        Strand strand = tangle->strands.items[i];
        if (!removed[i])
            vec_push(&scratch, &arcs, (Pair){strand.from, strand.to});
        if (!removed[i] && strand.both_ways)
            vec_push(&scratch, &arcs, (Pair){strand.to, strand.from});
    }
    Lists graph = lists_from_pairs(&scratch, tangle->node_count, arcs);
    uint32_t *cycle_of = NEW_ARRAY(&scratch, uint32_t, tangle->node_count);
    uint64_t *loads = NEW_ARRAY(&scratch, uint64_t, lists_components(&scratch, &graph, cycle_of));
    bool fit = true;
    for (uint32_t node = 0; node < tangle->node_count; node++)
        fit &= (loads[cycle_of[node]] += tangle->loads[node]) <= tangle->capacity;
    arena_free(&scratch);
    return fit;
}

// Puts back all of `strands` if it can, and else what it can of each half.
static void restore(const Tangle *tangle, Numbers strands, bool *removed, size_t *trials)
{
    if (!strands.count || !*trials)
        return;
    --*trials;
    EACH (strand, strands)
        removed[strand] = false;
    if (cycles_fit(tangle, removed))
        return;
    EACH (strand, strands)
        removed[strand] = true;
    size_t half = strands.count / 2;
    if (half) {
        restore(tangle, (Numbers){strands.items, half, 0}, removed, trials);
        restore(tangle, (Numbers){strands.items + half, strands.count - half, 0}, removed, trials);
    }
}

// Returns the weight removed.
static uint64_t cut_offenders(Arena *scratch, const Stack *stack, bool *removed)
{
    const Tangle *tangle = stack->tangle;
    Numbers offenders = {0};
    for (uint32_t i = 0; i < tangle->strands.count; i++) {
        // A layer that is still too heavy loses the strands inside it too.
        const Strand *strand = &tangle->strands.items[i];
        uint32_t layer = stack->layer_of[strand->from];
        removed[i] = offends(stack, strand) ||
                     (layer == stack->layer_of[strand->to] && overload(stack, layer) > 0);
        if (removed[i])
            vec_push(scratch, &offenders, i);
    }
    size_t trials = RESTORING_WORK / (tangle->strands.count + 1) + 64;
    restore(tangle, offenders, removed, &trials);
    uint64_t weight = 0;
    EACH (index, offenders)
        weight += removed[index] ? tangle->strands.items[index].weight : 0;
    return weight;
}

bool *untangle(Arena *arena, const Tangle *tangle)
{
    Arena scratch = {0};
    Pairs ends = {0};
    size_t strand_count = tangle->strands.count;
    for (uint32_t i = 0; i < strand_count; i++) {
        vec_push(&scratch, &ends, (Pair){tangle->strands.items[i].from, i});
        vec_push(&scratch, &ends, (Pair){tangle->strands.items[i].to, i});
    }
    uint64_t total = 0, least = UINT64_MAX;
    for (uint32_t node = 0; node < tangle->node_count; node++)
        total += tangle->loads[node];

    Stack stack = {tangle, .strands_at = lists_from_pairs(&scratch, tangle->node_count, ends)};
    bool *best = NEW_ARRAY(arena, bool, strand_count);
    bool *removed = NEW_ARRAY(&scratch, bool, strand_count);
    Random random = {0};
    for (uint32_t run = 0; run < MOST_RUNS && run * strand_count < RUN_WORK && least > 1; run++) {
        stack.layer_count = (uint32_t)(total / tangle->capacity) + 2 + run % 3;
        stack.layer_of = NEW_ARRAY(&scratch, uint32_t, tangle->node_count);
        stack.loads = NEW_ARRAY(&scratch, uint64_t, stack.layer_count);
        stack.loads[0] = total;
        settle(&stack, SWEEPS, &random);
        uint64_t weight = cut_offenders(&scratch, &stack, removed);
        if (weight < least) {
            least = weight;
            memcpy(best, removed, strand_count * sizeof *best);
        }
    }
    arena_free(&scratch);
    return best;
}
