#include "plan/start.h"

#include "plan/order.h"

enum {
    LOOKAHEAD = 64, // ready nodes to consider for the room that is left
    BACKTRACK_STEPS = 500 * 1000,
    DEEPEST_BACKTRACK = 1000, // nodes, each a level of recursion
};

// A share of the capacity, between what an even split needs and all of it.
static Capacity choose_quota(const Hypergraph *graph, const Goal *goal, Random *random)
{
    double size = 0, exports = 0;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        size += (double)graph->nodes[node].size / (double)goal->capacity.size;
        exports += (double)graph->nodes[node].exports / (double)goal->capacity.exports;
    }
    double even = (size > exports ? size : exports) / goal->part_count;
    double share = even + (1 - even) * 2 * random_fraction(random);
    if (share >= 1 || even >= 1)
        return goal->capacity;
    return (Capacity){(uint64_t)((double)goal->capacity.size * share),
                      (uint64_t)((double)goal->capacity.exports * share)};
}

// The place in `ready` of a node that fits: the largest, or else the one that was freed last, which
// is likely to belong with the last one placed.
static uint32_t choose_ready(const Hypergraph *graph, Numbers ready, Capacity room, bool largest)
{
    uint32_t choice = NONE;
    for (size_t back = 1; back <= ready.count && back <= LOOKAHEAD; back++) {
        uint32_t at = (uint32_t)(ready.count - back);
        const Weight *node = &graph->nodes[ready.items[at]];
        if (node->size > room.size || node->exports > room.exports)
            continue;
        if (!largest)
            return at;
        if (choice == NONE || node->size > graph->nodes[ready.items[choice]].size)
            choice = at;
    }
    return choice;
}

static uint64_t less(uint64_t room, uint64_t used)
{
    return room > used ? room - used : 0;
}

void start_by_packing(const Hypergraph *graph, const Goal *goal, Random *random, uint32_t *part_of)
{
    Arena scratch = {0};
    bool from_top = random_below(random, 2), largest = random_below(random, 2);
    const Lists *before = from_top ? &graph->users : &graph->uses;
    const Lists *after = from_top ? &graph->uses : &graph->users;
    uint32_t *order = random_order(&scratch, random, graph->node_count);
    uint32_t *waiting = NEW_ARRAY(&scratch, uint32_t, graph->node_count);
    Numbers ready = {NEW_ARRAY(&scratch, uint32_t, graph->node_count), 0, graph->node_count};
    for (uint32_t i = 0; i < graph->node_count; i++)
        if (!(waiting[order[i]] = (uint32_t)lists_get(before, order[i]).count))
            vec_push(&scratch, &ready, order[i]);

    Capacity quota = choose_quota(graph, goal, random), room = quota;
    uint32_t part = 0, last = goal->part_count - 1, in_part = 0;
    for (uint32_t left = graph->node_count; left;) {
        uint32_t at = choose_ready(graph, ready, room, largest);
        if (in_part && part < last && (at == NONE || left == last - part)) {
            part++;
            in_part = 0;
            room = quota;
            continue;
        }
        at = at == NONE ? (uint32_t)ready.count - 1 : at;
        uint32_t node = ready.items[at];
        ready.items[at] = ready.items[--ready.count];
        part_of[node] = from_top ? last - part : part;
        room = (Capacity){less(room.size, graph->nodes[node].size),
                          less(room.exports, graph->nodes[node].exports)};
        in_part++;
        left--;
        EACH (next, lists_get(after, node))
            if (!--waiting[next])
                vec_push(&scratch, &ready, next);
    }
    arena_free(&scratch);
}

typedef struct {
    const Hypergraph *graph;
    const Goal *goal;
    uint32_t *order; // each node after all that it uses
    uint32_t *part_of;
    uint32_t unplaced;
    int64_t steps_left;
} Packer;

static bool is_ready(const Packer *packer, uint32_t node)
{
    EACH (used, lists_get(&packer->graph->uses, node))
        if (packer->part_of[used] == NONE)
            return false;
    return packer->part_of[node] == NONE;
}

// Adds nodes to `part` from `next` on. `spare` is the room that the parts may still leave unused.
static bool pack(Packer *packer, uint32_t part, uint32_t next, Capacity room, double spare)
{
    bool is_full = true;
    for (; next < packer->graph->node_count && --packer->steps_left > 0; next++) {
        uint32_t index = packer->order[next];
        const Weight *node = &packer->graph->nodes[index];
        if (node->size > room.size || node->exports > room.exports || !is_ready(packer, index))
            continue;
        is_full = false;
        packer->part_of[index] = part;
        Capacity rest = {room.size - node->size, room.exports - node->exports};
        if (!--packer->unplaced || pack(packer, part, next + 1, rest, spare))
            return true;
        packer->part_of[index] = NONE;
        packer->unplaced++;
    }
    return is_full && packer->steps_left > 0 && (double)room.size <= spare &&
           part + 1 < packer->goal->part_count &&
           pack(packer, part + 1, 0, packer->goal->capacity, spare - (double)room.size);
}

bool start_by_backtracking(const Hypergraph *graph, const Goal *goal, Random *random,
                           uint32_t *part_of)
{
    uint32_t count = graph->node_count;
    if (count > DEEPEST_BACKTRACK)
        return false;
    Arena scratch = {0};
    Packer packer = {graph,   goal,  NEW_ARRAY(&scratch, uint32_t, count),
                     part_of, count, BACKTRACK_STEPS};
    double spare = (double)goal->capacity.size * goal->part_count;
    for (uint32_t node = 0; node < count; node++)
        part_of[node] = node;
    uint32_t *rank_of = order_classes(&scratch, graph, part_of, count, random);
    for (uint32_t node = 0; node < count; node++) {
        packer.order[rank_of[node]] = node;
        part_of[node] = NONE;
        spare -= (double)graph->nodes[node].size;
    }
    bool packed = pack(&packer, 0, 0, goal->capacity, spare);
    arena_free(&scratch);
    return packed;
}

void start_by_reordering(const Hypergraph *graph, const Goal *goal, const uint32_t *parent,
                         Random *random, uint32_t *part_of)
{
    Arena scratch = {0};
    uint32_t *rank_of = order_classes(&scratch, graph, parent, goal->part_count, random);
    for (uint32_t node = 0; node < graph->node_count; node++)
        part_of[node] = rank_of[parent[node]];
    order_repair(graph, BY_EITHER, part_of);
    arena_free(&scratch);
}

void start_by_uncutting(const Hypergraph *graph, Random *random, uint32_t *part_of)
{
    Numbers chosen = {0};
    double total = 0;
    EACH_REF (net, graph->cuts.list) {
        Numbers nodes = net_nodes(&graph->cuts, net);
        bool is_cut = false;
        EACH (node, nodes)
            is_cut |= part_of[node] != part_of[nodes.items[0]];
        double cost = net->symbols, odds = is_cut ? cost * cost : 0;
        total += odds;
        if (random_fraction(random) * total < odds)
            chosen = nodes;
    }
    bool up = random_below(random, 2);
    uint32_t part = up ? 0 : NONE;
    EACH (node, chosen)
        if (up ? part_of[node] > part : part_of[node] < part)
            part = part_of[node];
    EACH (node, chosen)
        part_of[node] = part;
    order_repair(graph, up ? BY_RAISING : BY_LOWERING, part_of);
}

// Spreads the ranks over the parts in order, leaving gaps or sharing parts at random.
static uint32_t *spread_ranks(Arena *arena, uint32_t ranks, uint32_t parts, Random *random)
{
    uint32_t *part_at = NEW_ARRAY(arena, uint32_t, ranks), part = 0;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        while (ranks < parts && random_below(random, parts - part) >= ranks - rank)
            part++;
        part_at[rank] = part;
        if (ranks <= parts || random_below(random, ranks - rank - 1) < parts - part - 1)
            part++;
    }
    return part_at;
}

bool start_from_labels(const Hypergraph *graph, const Goal *goal, Random *random, uint32_t *part_of)
{
    if (!goal->has_homes)
        return false;
    for (uint32_t node = 0; node < graph->node_count; node++)
        part_of[node] = graph->nodes[node].label;

    Arena scratch = {0};
    uint32_t *rank_of = order_classes(&scratch, graph, part_of, goal->label_count, random);
    uint32_t *part_at = spread_ranks(&scratch, goal->label_count, goal->part_count, random);
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (part_of[node] != NONE)
            part_of[node] = part_at[rank_of[part_of[node]]];
    order_repair(graph, BY_EITHER, part_of);
    arena_free(&scratch);
    return true;
}
