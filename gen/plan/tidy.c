// Anneals once more, with each file labelled by the part that has most of its folder. A cut symbol
// is made to cost more than any likely number of files away from their folders.
#include "plan/tidy.h"

#include "plan/anneal.h"
#include "plan/folders.h"

enum { FILES_PER_SYMBOL = 256, SWEEPS = 40 };

// Boyer and Moore's vote: if any part has most of the folder, this is it.
typedef struct {
    uint32_t part, lead;
} Vote;

static Weight *label_by_folder(Arena *arena, const PlanRequest *request, const Linkage *linkage,
                               const Hypergraph *graph, const uint32_t *part_of)
{
    Map folders = {0};
    Vote **votes = NEW_ARRAY(arena, Vote *, request->members.count);
    for (size_t i = 0; i < request->members.count; i++) {
        const char *folder = folders_holder(arena, member_path(&request->members.items[i]));
        Vote *vote = votes[i] = MAP_VALUE(arena, &folders, folder, Vote);
        uint32_t part = part_of[linkage->group_of[i]];
        vote->part = vote->lead ? vote->part : part;
        vote->lead = vote->part == part ? vote->lead + 1 : vote->lead - 1;
    }
    if (folders.count == 1)
        return NULL;

    Weight *nodes = NEW_ARRAY(arena, Weight, graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        Numbers members = lists_get(&linkage->groups, node);
        nodes[node] = graph->nodes[node];
        nodes[node].label = part_of[node];
        nodes[node].move_cost = 1;
        if (!nodes[node].pinned)
            EACH (member, members)
                nodes[node].label = votes[member]->part;
    }
    return nodes;
}

static Nets scale_costs(Arena *arena, Nets nets)
{
    Nets copy = {.nodes = nets.nodes, .of_node = nets.of_node};
    EACH (net, nets.list) {
        net.symbols *= FILES_PER_SYMBOL;
        vec_push(arena, &copy.list, net);
    }
    return copy;
}

void tidy_split(const PlanRequest *request, const Linkage *linkage, const Hypergraph *graph,
                const Goal *goal, Split *split)
{
    Arena scratch = {0};
    Hypergraph labelled = *graph;
    labelled.nodes = label_by_folder(&scratch, request, linkage, graph, split->part_of);
    if (labelled.nodes) {
        labelled.cuts = scale_costs(&scratch, graph->cuts);
        Capacity *capacities = NEW_ARRAY(&scratch, Capacity, goal->part_count);
        for (uint32_t part = 0; part < goal->part_count; part++)
            capacities[part] = goal->capacity;
        Goal by_folder = {goal->part_count, goal->part_count, true, goal->capacity,
                          .label_capacity = capacities};

        Random random = {0};
        size_t bytes = graph->node_count * sizeof *split->part_of;
        Split tidy = {.part_of = memcpy(arena_alloc(&scratch, 1, bytes), split->part_of, bytes)};
        anneal(&labelled, &by_folder, (Schedule){.sweeps = SWEEPS, .strict = true}, &random, &tidy);
        anneal_score(graph, goal, &tidy);
        if (!split_is_better(split, &tidy)) {
            memcpy(split->part_of, tidy.part_of, bytes);
            split->cost = tidy.cost;
        }
    }
    arena_free(&scratch);
}
