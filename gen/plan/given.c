#include "plan/given.h"

#include "plan/anneal.h"

// An archive's member comes after the user that pulled it in, so one pass in order places all.
static void place_beside_users(Arena *arena, const Linkage *linkage, uint32_t *part_of,
                               uint32_t fallback)
{
    uint32_t count = linkage->groups.starts[linkage->groups.count];
    uint32_t *first_user = numbers_filled(arena, count, NONE);
    EACH_REF (reference, linkage->references)
        if (reference->user < first_user[reference->provider])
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
    for (uint32_t label = 0; label < goal->label_count; label++)
        if (part_with[label] != NONE)
            part_with[label] = goal->part_count++;
    goal->part_count += !goal->part_count;

    Split split = {.part_of = numbers_filled(arena, graph->node_count, NONE)};
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (graph->nodes[node].label != NONE)
            split.part_of[node] = part_with[graph->nodes[node].label];
    place_beside_users(arena, linkage, split.part_of, goal->part_count - 1);
    anneal_score(graph, goal, &split);
    return split;
}
