#include "plan/plan.h"

#include "plan/anneal.h"
#include "plan/folders.h"
#include "plan/given.h"
#include "plan/lazy.h"
#include "plan/proposal.h"
#include "plan/refusal.h"
#include "plan/search.h"
#include "plan/tidy.h"

// A fair share is this many percent of an even one.
enum { BALANCE = 120 };

// How many numbers of parts to try one by one, before taking longer steps.
enum { SINGLE_STEPS = 2 };

enum { LARGE_CUT = 100 }; // symbols

uint64_t member_size(const Member *member)
{
    return sections_total(member->object->sizes);
}

typedef struct {
    Arena *arena;
    const PlanRequest *request;
    const Hypergraph *graph;
    Goal goal;
    bool settles; // any fit will do, since the plan will only explain a refusal
} Planner;

static Split search(Planner *planner, uint32_t part_count, SearchOptions options)
{
    planner->goal.part_count = part_count;
    options.threads = planner->request->threads;
    options.settle |= planner->settles;
    return search_split(planner->arena, planner->graph, &planner->goal, options);
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t divide_up(uint64_t amount, uint64_t each)
{
    return amount / each + (amount % each != 0);
}

// With nothing cut, and each copy counted once.
static Capacity total_load(const Hypergraph *graph)
{
    Capacity total = {0};
    for (uint32_t node = 0; node < graph->node_count; node++) {
        total.size += graph->nodes[node].size;
        total.exports += graph->nodes[node].exports;
    }
    EACH (net, graph->copies.list)
        total.exports += net.exports;
    return total;
}

// No fewer parts than this can hold the library.
static uint32_t fewest_conceivable(const Problem *problem)
{
    Capacity total = total_load(&problem->graph), most = goal_roomiest(&problem->goal);
    uint64_t by_load =
        larger(divide_up(total.size, most.size), divide_up(total.exports, most.exports));
    return (uint32_t)larger(by_load, larger(problem->pin_count, 1));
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

// `goal`, with no part allowed more than `most`.
static Goal narrowed(Arena *arena, Goal goal, Capacity most)
{
    Capacity *capacities = NEW_ARRAY(arena, Capacity, goal.label_count);
    for (uint32_t i = 0; i <= goal.label_count; i++) {
        Capacity given = i < goal.label_count ? goal.label_capacity[i] : goal.capacity;
        *(i < goal.label_count ? &capacities[i] : &goal.capacity) =
            (Capacity){smaller(given.size, most.size), smaller(given.exports, most.exports)};
    }
    goal.label_capacity = capacities;
    return goal;
}

static uint64_t fair_share(uint64_t total, uint32_t part_count)
{
    return total / part_count * BALANCE / 100 + 1;
}

// Narrows the size of the parts to a fair share, or to the least above that which can be met.
static Split find_balance(Planner *planner, uint32_t count, Plan *plan)
{
    Goal given = planner->goal;
    uint64_t total = total_load(planner->graph).size, size = fair_share(total, count);
    for (uint32_t node = 0; node < planner->graph->node_count; node++)
        size = larger(size, planner->graph->nodes[node].size);
    plan->bound_size = size > fair_share(total, count) ? size : 0;
    for (;; size += size / 4 + 1) {
        planner->goal = narrowed(planner->arena, given, (Capacity){size, UINT64_MAX});
        Split split = search(planner, count, (SearchOptions){.settle = true});
        plan->balanced_size = size < smaller(total, goal_roomiest(&given).size) ? size : 0;
        if (split.excess == 0 || size >= total)
            return split;
    }
}

// A part that is filled to its limit overflows with the next edit, so an even split that cuts no
// more is the better one.
static void prefer_headroom(Planner *planner, uint32_t count, Split *split)
{
    Capacity total = total_load(planner->graph), given = goal_roomiest(&planner->goal),
             most = given;
    if (given.size < total.size)
        most.size = smaller(given.size, fair_share(total.size, count));
    if (given.exports < total.exports)
        most.exports = smaller(given.exports, fair_share(total.exports, count));
    if (most.size == given.size && most.exports == given.exports)
        return;
    Goal loose = planner->goal;
    planner->goal = narrowed(planner->arena, loose, most);
    Split even = *split;
    anneal_score(planner->graph, &planner->goal, &even);
    // Search for one only if that is cheap or likely to pay: an automatic plan delays a link, and
    // an even split seldom matches a large cut.
    if (even.excess > 0 &&
        (planner->request->boundary == BOUNDARY_MARKED || split->cost < LARGE_CUT))
        even = search(planner, count, (SearchOptions){.settle = true});
    if (even.excess == 0 && even.cost <= split->cost)
        *split = even;
    else
        planner->goal = loose;
}

// Leaves the planner with the goal that the split meets.
static PlanOutcome find_split(Planner *planner, const Problem *problem, Plan *plan, Split *split)
{
    uint32_t asked = planner->request->part_count, count = asked;
    uint32_t fewest = fewest_conceivable(problem);
    if (asked > problem->graph.node_count) {
        plan->possible_parts = problem->graph.node_count;
        return PLAN_TOO_FEW_GROUPS;
    }
    if (asked && asked < fewest) {
        plan->possible_parts = find_fewest(planner, fewest, split);
        return PLAN_TOO_FEW_PARTS;
    }

    uint64_t kept = planner->request->keeps_homes ? planner->request->homes.count : 0;
    if (!asked)
        count = find_fewest(
            planner, (uint32_t)larger(fewest, smaller(kept, problem->graph.node_count)), split);
    else if (planner->request->balance)
        *split = find_balance(planner, asked, plan);
    bool has_fit = split->part_of && split->excess == 0;
    if (has_fit ? count > 1 : asked)
        *split = search(planner, count, (SearchOptions){.hint = has_fit ? split : NULL});
    if (!count || split->excess > 0) {
        plan->possible_parts = asked ? find_fewest(planner, asked + 1, split) : 0;
        return PLAN_NOT_FOUND;
    }
    planner->goal.part_count = count;
    if (count > 1 && !planner->settles)
        prefer_headroom(planner, count, split);
    return PLAN_FITS;
}

static bool has_limit(const PlanRequest *request)
{
    return request->flagged.size || request->flagged.exports ||
           request->limits.size != request->platform.size ||
           request->limits.exports != request->platform.exports;
}

// A part for each group of folders. Groups use only those with lower numbers, as parts must.
static PlanOutcome split_every_group(Planner *planner, Plan *plan, Split *split)
{
    uint32_t count = planner->goal.part_count = planner->graph->node_count;
    if (count < 2) {
        plan->possible_parts = count;
        return PLAN_TOO_FEW_GROUPS;
    }
    split->part_of = NEW_ARRAY(planner->arena, uint32_t, count);
    for (uint32_t node = 0; node < count; node++)
        split->part_of[node] = node;
    anneal_score(planner->graph, &planner->goal, split);
    return split->excess > 0 || count > PLAN_MOST_PARTS ? PLAN_NOT_FOUND : PLAN_FITS;
}

static Plan solve(Arena *arena, const PlanRequest *request, const Linkage *linkage)
{
    Plan plan = {0};
    EACH_REF (member, request->members)
        plan.total_size += member_size(member);

    plan.merged = linkage->table.merged;
    Problem problem = problem_build(arena, request, linkage);
    if (refusal_find(arena, request, linkage, goal_roomiest(&problem.goal), &plan))
        return plan;

    Planner planner = {arena, request, &problem.graph, problem.goal,
                       .settles = linkage->waived.count && !request->is_inexact};
    Split split = {0};
    if (request->is_given) {
        split = given_split(arena, linkage, &problem.graph, &planner.goal);
        plan.outcome = split.excess > 0 ? PLAN_GIVEN_TOO_LARGE : PLAN_FITS;
    } else {
        plan.outcome = request->by_folder && !request->part_count && !has_limit(request)
                           ? split_every_group(&planner, &plan, &split)
                           : find_split(&planner, &problem, &plan, &split);
        EACH (constraint, linkage->constraints)
            if (plan.outcome == PLAN_TOO_FEW_GROUPS && constraint.binds)
                vec_push(arena, &plan.bonds, constraint);
        if (plan.outcome != PLAN_FITS)
            return plan;
    }
    if (request->homes.count < 2 && !request->is_given && !request->by_folder)
        tidy_split(request, linkage, &problem.graph, &planner.goal, &split);
    proposal_describe(arena, request, linkage, &problem, &split, &plan);
    if (plan.waived.count && !request->is_inexact)
        return (Plan){PLAN_INEXACT, plan.total_size, plan.merged, .waived = plan.waived};
    return plan;
}

// Whether some group would take twice its fair share.
static bool is_lopsided(const PlanRequest *request, const Linkage *linkage)
{
    uint64_t total = 0, largest = 0;
    for (uint32_t group = 0; group < linkage->groups.count; group++) {
        uint64_t size = 0;
        EACH (member, lists_get(&linkage->groups, group))
            size += member_size(&request->members.items[member]);
        total += size;
        largest = larger(largest, size);
    }
    return largest > 2 * fair_share(total, request->part_count);
}

// Large libraries have registries and cached values that span them from top to bottom. Parting
// those is often harmless, but only the user can know, so a refusal names them and asks.
static Plan solve_or_waive(Arena *arena, const PlanRequest *request, Linkage linkage)
{
    // Lopsided parts are exact, so they are given up only where there is something better.
    if ((request->is_inexact || request->may_turn_automatic) && request->balance &&
        request->part_count && is_lopsided(request, &linkage))
        linkage_waive(arena, request, &linkage);
    Plan plan = solve(arena, request, &linkage);
    bool lacks_room = plan.outcome == PLAN_GROUP_TOO_LARGE || plan.outcome == PLAN_NOT_FOUND;
    if (lacks_room && linkage_waive(arena, request, &linkage))
        plan = solve(arena, request, &linkage);
    if (plan.oversized)
        plan.breakers = refusal_breakers(arena, &linkage, plan.oversized);
    return plan;
}

static Plan make(Arena *arena, const PlanRequest *request)
{
    if (!request->lazy.count)
        return solve_or_waive(arena, request, linkage_build(arena, request));
    PlanRequest asked = *request;
    // A lazy part that no pin or home names must be one that the search names, so plan once without
    // it.
    if (!lazy_parts_are_known(request)) {
        Plan eager = solve_or_waive(arena, request, linkage_build(arena, request));
        if (eager.outcome != PLAN_FITS)
            return eager;
        lazy_adopt(arena, &eager, &asked);
    }
    PlanRequest closed = asked;
    Linkage linkage = lazy_close(arena, &closed);
    Plan plan = solve_or_waive(arena, &closed, linkage);
    if (plan.outcome == PLAN_FITS)
        lazy_review(arena, &asked, &closed, &linkage, &plan);
    return plan;
}

Plan plan_make(Arena *arena, const PlanRequest *request)
{
    if (!request->by_folder || request->is_given)
        return make(arena, request);
    PlanRequest at_depth = *request;
    for (uint32_t depth = 1, deepest = folders_deepest(arena, request->members);; depth++) {
        at_depth.folders = folders_at(arena, request->members, depth);
        Plan plan = make(arena, &at_depth);
        if (plan.outcome == PLAN_FITS || depth == deepest)
            return plan;
        at_depth.merged = plan.merged;
    }
}
