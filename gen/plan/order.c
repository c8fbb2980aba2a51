// A backward arc is repaired by lowering the node that it leads to, with all that this uses, or by
// raising the user, with all its users. The wrong choice can empty a part: to repair the uses of
// one misplaced logging function, lower it, and do not raise the thousand files that call it.
#include "plan/order.h"

// By node: the estimated cost of moving it, for each arc that this would repair.
typedef struct {
    uint32_t *order; // each node after all that it uses
    uint64_t *lowering, *raising;
} MoveCosts;

// The longest chain that would leave its class with the node, divided by the node's arcs to other
// classes.
static uint64_t *estimate_cost(Arena *arena, const Hypergraph *graph, const uint32_t *order,
                               const uint32_t *class_of, bool up)
{
    uint32_t count = graph->node_count, *chain = NEW_ARRAY(arena, uint32_t, count);
    uint64_t *cost = NEW_ARRAY(arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = order[up ? count - 1 - i : i], crossings = 0;
        EACH (other, lists_get(up ? &graph->users : &graph->uses, node))
            if (class_of[other] == class_of[node] && chain[other] > chain[node])
                chain[node] = chain[other];
        EACH (other, lists_get(up ? &graph->uses : &graph->users, node))
            crossings += class_of[other] != class_of[node];
        cost[node] = crossings ? (uint64_t)count * (chain[node] + 1) / crossings : 0;
        chain[node]++;
    }
    return cost;
}

static MoveCosts estimate_costs(Arena *arena, const Hypergraph *graph, const uint32_t *class_of)
{
    uint32_t *order = hypergraph_order(arena, graph);
    return (MoveCosts){order, estimate_cost(arena, graph, order, class_of, false),
                       estimate_cost(arena, graph, order, class_of, true)};
}

static uint64_t repair_cost(const MoveCosts *costs, uint32_t user, uint32_t used)
{
    uint64_t lowering = costs->lowering[used], raising = costs->raising[user];
    return lowering < raising ? lowering : raising;
}

uint32_t *order_classes(Arena *arena, const Hypergraph *graph, const uint32_t *class_of,
                        uint32_t class_count, Random *random)
{
    MoveCosts costs = estimate_costs(arena, graph, class_of);
    Lists classes = lists_from_classes(arena, class_count, class_of, graph->node_count);
    uint64_t *backward_cost =
        NEW_ARRAY(arena, uint64_t, class_count); // if the class were to go next
    for (uint32_t node = 0; node < graph->node_count; node++)
        EACH (user, lists_get(&graph->users, node))
            if (class_of[node] != NONE && class_of[user] != NONE &&
                class_of[user] != class_of[node])
                backward_cost[class_of[user]] += repair_cost(&costs, user, node);

    uint32_t *left = random_order(arena, random, class_count);
    uint32_t *rank_of = NEW_ARRAY(arena, uint32_t, class_count);
    for (uint32_t rank = 0; rank < class_count; rank++) {
        uint32_t best = rank;
        for (uint32_t i = rank; i < class_count && backward_cost[left[best]]; i++)
            if (backward_cost[left[i]] < backward_cost[left[best]])
                best = i;
        rank_of[left[best]] = rank;
        EACH (node, lists_get(&classes, left[best]))
            EACH (user, lists_get(&graph->users, node))
                if (class_of[user] != NONE && class_of[user] != class_of[node])
                    backward_cost[class_of[user]] -= repair_cost(&costs, user, node);
        left[best] = left[rank];
    }
    return rank_of;
}

void order_repair(const Hypergraph *graph, OrderRepair repair, uint32_t *part_of)
{
    Arena scratch = {0};
    MoveCosts costs = estimate_costs(&scratch, graph, part_of);
    bool *lowered = NEW_ARRAY(&scratch, bool, graph->node_count);
    for (uint32_t i = graph->node_count; i-- && repair != BY_RAISING;) {
        uint32_t node = costs.order[i];
        EACH (user, lists_get(&graph->users, node)) {
            if (part_of[node] == NONE || part_of[node] <= part_of[user])
                continue;
            if (repair == BY_LOWERING || lowered[user] ||
                costs.lowering[node] <= costs.raising[user]) {
                part_of[node] = part_of[user];
                lowered[node] = true;
            }
        }
    }
    for (uint32_t i = 0; i < graph->node_count; i++) {
        uint32_t node = costs.order[i];
        part_of[node] = part_of[node] == NONE ? 0 : part_of[node];
        EACH (used, lists_get(&graph->uses, node))
            if (part_of[used] > part_of[node])
                part_of[node] = part_of[used];
    }
    arena_free(&scratch);
}
