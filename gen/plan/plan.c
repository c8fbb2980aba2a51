#include "plan/plan.h"

#include "plan/proposal.h"
#include "plan/refusal.h"
#include "plan/search.h"

// With no limit to meet, a part may be this many percent of an even share.
enum { BALANCE = 120 };

// How many numbers of parts to try one by one, before taking longer steps.
enum { SINGLE_STEPS = 2 };

uint64_t member_size(const Member *member)
{
    uint64_t size = 0;
    for (int kind = 0; kind < SECTION_KIND_COUNT; kind++)
        size += member->object->sizes[kind];
    return size;
}

typedef struct {
    Arena *arena;
    const PlanRequest *request;
    const Hypergraph *graph;
    Goal goal;
} Planner;

static Split search(Planner *planner, uint32_t part_count, SearchOptions options)
{
    planner->goal.part_count = part_count;
    options.threads = planner->request->threads;
    return search_split(planner->arena, planner->graph, &planner->goal, options);
}

static uint64_t divide_up(uint64_t amount, uint64_t each)
{
    return amount / each + (amount % each != 0);
}

// No fewer parts than this can hold the library.
static uint32_t fewest_conceivable(const Problem *problem, Capacity roomiest)
{
    Capacity total = {0};
    for (uint32_t node = 0; node < problem->graph.node_count; node++) {
        total.size += problem->graph.nodes[node].size;
        total.exports += problem->graph.nodes[node].exports;
    }
    EACH (net, problem->graph.copies.list)
        total.exports += net.exports;
    uint64_t bounds[] = {problem->pin_count, divide_up(total.size, roomiest.size),
                         divide_up(total.exports, roomiest.exports)},
             fewest = 1;
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        fewest = bounds[i] > fewest ? bounds[i] : fewest;
    return (uint32_t)fewest;
}

// The fewest parts, from `low` up, for which a fit turns up; or 0. Steps that double find a number
// that works, and halving then narrows it down.
static uint32_t find_fewest(Planner *planner, uint32_t low, Split *fit)
{
    uint32_t most = planner->graph->node_count, works = 0, step = 0, failures = 0;
    most = most < PLAN_MOST_PARTS ? most : PLAN_MOST_PARTS;
    while (works ? low < works : low <= most) {
        uint32_t count = works ? low + (works - low) / 2 : low + step < most ? low + step : most;
        Split split = search(planner, count, (SearchOptions){.settle = true});
        if (split.excess == 0) {
            *fit = split;
            works = count;
        } else {
            step = failures++ < SINGLE_STEPS ? 0 : 2 * step + 1;
            low = count + 1;
        }
    }
    return works;
}

// Narrows the size of the parts to near an even share, or to the least above that which can be met.
static Split find_balance(Planner *planner, uint64_t total_size)
{
    Goal given = planner->goal;
    Capacity *capacities = NEW_ARRAY(planner->arena, Capacity, given.label_count);
    uint32_t count = planner->request->part_count;
    uint64_t size = total_size / count * BALANCE / 100 + 1;
    for (uint32_t node = 0; node < planner->graph->node_count; node++)
        size = planner->graph->nodes[node].size > size ? planner->graph->nodes[node].size : size;

    planner->goal.label_capacity = capacities;
    for (;; size += size / 4 + 1) {
        for (uint32_t i = 0; i <= given.label_count; i++) {
            bool is_label = i < given.label_count;
            Capacity *capacity = is_label ? &capacities[i] : &planner->goal.capacity;
            *capacity = is_label ? given.label_capacity[i] : given.capacity;
            capacity->size = size < capacity->size ? size : capacity->size;
        }
        Split split = search(planner, count, (SearchOptions){.settle = true});
        if (split.excess == 0 || size >= total_size)
            return split;
    }
}

// Leaves the planner's goal as the split meets it.
static PlanOutcome find_split(Planner *planner, const Problem *problem, Plan *plan, Split *split)
{
    uint32_t asked = planner->request->part_count, count = asked;
    uint32_t fewest = fewest_conceivable(problem, goal_roomiest(&problem->goal));
    if (asked > problem->graph.node_count) {
        plan->possible_parts = problem->graph.node_count;
        return PLAN_TOO_FEW_GROUPS;
    }
    if (asked && asked < fewest) {
        plan->possible_parts = find_fewest(planner, fewest, split);
        return PLAN_TOO_FEW_PARTS;
    }

    if (!asked)
        count = find_fewest(planner, fewest, split);
    else if (planner->request->balance)
        *split = find_balance(planner, plan->total_size);
    else
        *split = search(planner, asked, (SearchOptions){.settle = true});
    if (!count || split->excess > 0) {
        plan->possible_parts = asked ? find_fewest(planner, asked + 1, split) : 0;
        return PLAN_NOT_FOUND;
    }
    if (count > 1)
        *split = search(planner, count, (SearchOptions){.hint = split});
    return PLAN_FITS;
}

Plan plan_make(Arena *arena, const PlanRequest *request)
{
    Plan plan = {0};
    EACH_REF (member, request->members)
        plan.total_size += member_size(member);

    Linkage linkage = linkage_build(arena, request);
    Problem problem = problem_build(arena, request, &linkage);
    if (refusal_find(arena, request, &linkage, goal_roomiest(&problem.goal), &plan))
        return plan;

    Planner planner = {arena, request, &problem.graph, problem.goal};
    Split split = {0};
    plan.outcome = find_split(&planner, &problem, &plan, &split);
    if (plan.outcome == PLAN_FITS)
        proposal_describe(arena, request, &linkage, &problem, &split, &plan);
    return plan;
}
