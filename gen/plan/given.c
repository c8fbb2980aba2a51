#include "plan/given.h"

#include "plan/anneal.h"

// An archive's member comes after the user that pulled it in, so one pass in order places all.
static void place_beside_users(Arena *arena, const Linkage *linkage, uint32_t *part_of,
                               const bool *is_lazy, uint32_t fallback)
{
    uint32_t count = linkage->groups.starts[linkage->groups.count];
    uint32_t *first_user = numbers_filled(arena, count, NONE);
    EACH_REF (reference, linkage->references)
        if (reference->user < first_user[reference->provider] &&
            !is_lazy[linkage->group_of[reference->user]])
            first_user[reference->provider] = reference->user;
    for (uint32_t member = 0; member < count; member++) {
        uint32_t *part = &part_of[linkage->group_of[member]], user = first_user[member];
        if (*part == NONE && user != NONE)
            *part = part_of[linkage->group_of[user]];
        if (*part == NONE)
            *part = fallback;
    }
}

Split given_split(Arena *arena, const Linkage *linkage, const Hypergraph *graph, Goal *goal)
{
    uint32_t *part_with = numbers_filled(arena, goal->label_count, NONE);
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (graph->nodes[node].label != NONE)
            part_with[graph->nodes[node].label] = 0;
    goal->part_count = 0;
    uint32_t last_eager = NONE;
    for (uint32_t label = 0; label < goal->label_count; label++) {
        if (part_with[label] == NONE)
            continue;
        part_with[label] = goal->part_count++;
        if (!goal->is_lazy || !goal->is_lazy[label])
            last_eager = part_with[label];
    }

    Split split = {.part_of = numbers_filled(arena, graph->node_count, NONE)};
    bool *is_lazy = NEW_ARRAY(arena, bool, graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t label = graph->nodes[node].label;
        if (label != NONE) {
            split.part_of[node] = part_with[label];
            is_lazy[node] = goal->is_lazy && goal->is_lazy[label];
        } else if (last_eager == NONE) {
            last_eager = goal->part_count++;
        }
    }
    place_beside_users(arena, linkage, split.part_of, is_lazy, last_eager);
    anneal_score(graph, goal, &split);
    return split;
}
