// An arc that runs against the order is mended by lowering the node that it leads to, with all that
// this uses, or by raising the user, with all its users. The wrong choice can empty a part: to mend
// the uses of one stray logging function, lower it, and not the thousand files that call it.
#include "plan/order.h"

// By node: a guess at what it takes to move it, for each arc that this would mend.
typedef struct {
    uint32_t *order; // each node after all that it uses
    uint64_t *lowering, *raising;
} Efforts;

// The longest chain that the node would drag out of its class, over the arcs that pull at it.
static uint64_t *guess_effort(Arena *arena, const Hypergraph *graph, const uint32_t *order,
                              const uint32_t *class_of, bool up)
{
    uint32_t count = graph->node_count, *chain = NEW_ARRAY(arena, uint32_t, count);
    uint64_t *effort = NEW_ARRAY(arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = order[up ? count - 1 - i : i], pulls = 0;
        EACH (other, lists_get(up ? &graph->users : &graph->uses, node))
            if (class_of[other] == class_of[node] && chain[other] > chain[node])
                chain[node] = chain[other];
        EACH (other, lists_get(up ? &graph->uses : &graph->users, node))
            pulls += class_of[other] != class_of[node];
        effort[node] = pulls ? (uint64_t)count * (chain[node] + 1) / pulls : 0;
        chain[node]++;
    }
    return effort;
}

static Efforts guess_efforts(Arena *arena, const Hypergraph *graph, const uint32_t *class_of)
{
    uint32_t *order = hypergraph_order(arena, graph);
    return (Efforts){order, guess_effort(arena, graph, order, class_of, false),
                     guess_effort(arena, graph, order, class_of, true)};
}

static uint64_t least_effort(const Efforts *efforts, uint32_t user, uint32_t used)
{
    uint64_t lowering = efforts->lowering[used], raising = efforts->raising[user];
    return lowering < raising ? lowering : raising;
}

uint32_t *order_classes(Arena *arena, const Hypergraph *graph, const uint32_t *class_of,
                        uint32_t class_count, Random *random)
{
    Efforts efforts = guess_efforts(arena, graph, class_of);
    Lists classes = lists_from_classes(arena, class_count, class_of, graph->node_count);
    uint64_t *owed = NEW_ARRAY(arena, uint64_t, class_count); // if the class were to go next
    for (uint32_t node = 0; node < graph->node_count; node++)
        EACH (user, lists_get(&graph->users, node))
            if (class_of[node] != NONE && class_of[user] != NONE &&
                class_of[user] != class_of[node])
                owed[class_of[user]] += least_effort(&efforts, user, node);

    uint32_t *left = random_order(arena, random, class_count);
    uint32_t *rank_of = NEW_ARRAY(arena, uint32_t, class_count);
    for (uint32_t rank = 0; rank < class_count; rank++) {
        uint32_t best = rank;
        for (uint32_t i = rank; i < class_count && owed[left[best]]; i++)
            if (owed[left[i]] < owed[left[best]])
                best = i;
        rank_of[left[best]] = rank;
        EACH (node, lists_get(&classes, left[best]))
            EACH (user, lists_get(&graph->users, node))
                if (class_of[user] != NONE && class_of[user] != class_of[node])
                    owed[class_of[user]] -= least_effort(&efforts, user, node);
        left[best] = left[rank];
    }
    return rank_of;
}

void order_repair(const Hypergraph *graph, Repair repair, uint32_t *part_of)
{
    Arena scratch = {0};
    Efforts efforts = guess_efforts(&scratch, graph, part_of);
    bool *lowered = NEW_ARRAY(&scratch, bool, graph->node_count);
    for (uint32_t i = graph->node_count; i-- && repair != BY_RAISING;) {
        uint32_t node = efforts.order[i];
        EACH (user, lists_get(&graph->users, node)) {
            if (part_of[node] == NONE || part_of[node] <= part_of[user])
                continue;
            if (repair == BY_LOWERING || lowered[user] ||
                efforts.lowering[node] <= efforts.raising[user]) {
                part_of[node] = part_of[user];
                lowered[node] = true;
            }
        }
    }
    for (uint32_t i = 0; i < graph->node_count; i++) {
        uint32_t node = efforts.order[i];
        part_of[node] = part_of[node] == NONE ? 0 : part_of[node];
        EACH (used, lists_get(&graph->uses, node))
            if (part_of[used] > part_of[node])
                part_of[node] = part_of[used];
    }
    arena_free(&scratch);
}
