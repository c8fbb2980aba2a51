#include "plan/split.h"

typedef struct {
    uint32_t part, label;
    bool pinned;
    int64_t move_cost;
} PartClaim;

static int compare_claims(const void *a, const void *b)
{
    const PartClaim *first = a, *second = b;
    if (first->pinned != second->pinned)
        return first->pinned ? -1 : 1;
    if (first->move_cost != second->move_cost)
        return first->move_cost > second->move_cost ? -1 : 1;
    if (first->part != second->part)
        return first->part < second->part ? -1 : 1;
    return first->label < second->label ? -1 : 1;
}

uint32_t *split_labels(Arena *arena, const Hypergraph *graph, const Goal *goal,
                       const uint32_t *part_of)
{
    uint32_t *label_of = numbers_filled(arena, goal->part_count, NONE);
    if (!goal->label_count)
        return label_of;

    VEC(PartClaim) claims = {0};
    Lists parts = lists_from_classes(arena, goal->part_count, part_of, graph->node_count);
    uint32_t *latest_claim = numbers_filled(arena, goal->label_count, NONE);
    for (uint32_t part = 0; part < goal->part_count; part++) {
        EACH (index, lists_get(&parts, part)) {
            const Weight *node = &graph->nodes[index];
            if (node->label == NONE)
                continue;
            uint32_t *latest = &latest_claim[node->label];
            if (*latest >= claims.count || claims.items[*latest].part != part) {
                *latest = (uint32_t)claims.count;
                vec_push(arena, &claims, (PartClaim){.part = part, .label = node->label});
            }
            claims.items[*latest].pinned |= node->pinned;
            claims.items[*latest].move_cost += node->move_cost;
        }
    }

    vec_sort(&claims, compare_claims);
    bool *taken = NEW_ARRAY(arena, bool, goal->label_count);
    EACH (claim, claims) {
        if (label_of[claim.part] == NONE && !taken[claim.label]) {
            label_of[claim.part] = claim.label;
            taken[claim.label] = true;
        }
    }
    return label_of;
}

Capacity goal_roomiest(const Goal *goal)
{
    Capacity most = goal->capacity;
    for (uint32_t label = 0; label < goal->label_count; label++) {
        Capacity capacity = goal->label_capacity[label];
        most.size = capacity.size > most.size ? capacity.size : most.size;
        most.exports = capacity.exports > most.exports ? capacity.exports : most.exports;
    }
    return most;
}
