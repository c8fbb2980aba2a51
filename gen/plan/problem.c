#include "plan/problem.h"

// A file leaves its part by choice only to save this many times the symbols that an average file
// shares with others.
enum { RELUCTANCE = 3 };

// The loader unifies exported copies of a variable, but -Bsymbolic or a version script would undo
// that. So keeping them in one part is worth this many cut symbols.
enum { UNIFIED_STATE = 10 };

Capacity problem_capacity(Budget limits)
{
    uint64_t unlimited = (uint64_t)1 << 62;
    return (Capacity){limits.size && limits.size < unlimited ? limits.size : unlimited,
                      limits.exports && limits.exports < unlimited ? limits.exports : unlimited};
}

static uint32_t find_label(Arena *arena, Problem *problem, const char *name)
{
    for (uint32_t label = 0; label < problem->labels.count; label++)
        if (text_equal(problem->labels.items[label], name))
            return label;
    vec_push(arena, &problem->labels, name);
    return (uint32_t)problem->labels.count - 1;
}

static Weight *weigh_members(Arena *arena, Problem *problem, const PlanRequest *request,
                             const Linkage *linkage)
{
    size_t count = request->members.count;
    int64_t stay = RELUCTANCE * (int64_t)(1 + 2 * linkage->references.count / count);
    Weight *weights = NEW_ARRAY(arena, Weight, count);
    Map pins = {0};
    EACH (home, request->homes)
        find_label(arena, problem, home.name);
    for (size_t i = 0; i < count; i++) {
        const Member *member = &request->members.items[i];
        const char *label = member->pin ? member->pin : member->home;
        weights[i] = (Weight){
            // At least 1, or an empty member could join a lazy part that has no room left.
            .size = member_size(member) + (request->lazy.count && !member_size(member)),
            .label = label ? find_label(arena, problem, label) : NONE,
            .pinned = member->pin,
            .move_cost = member->home && !member->pin && request->homes.count > 1 ? stay : 0,
        };
        problem->pin_count += member->pin && map_add(arena, &pins, member->pin);
    }
    return weights;
}

static Goal set_goal(Arena *arena, const Problem *problem, const PlanRequest *request)
{
    uint32_t count = (uint32_t)problem->labels.count;
    Capacity *capacities = NEW_ARRAY(arena, Capacity, count);
    for (uint32_t label = 0; label < count; label++)
        capacities[label] = problem_capacity(
            label < request->homes.count ? request->homes.items[label].limits : request->limits);
    return (Goal){0, count, request->homes.count > 1, problem_capacity(request->limits),
                  .label_capacity = capacities};
}

// Counting exports slows the search, and is needless if all of them would fit in any part.
static bool exports_matter(const Goal *goal, const Linkage *linkage)
{
    bool matter = goal->capacity.exports < linkage->table.symbols.count;
    for (uint32_t label = 0; label < goal->label_count; label++)
        matter |= goal->label_capacity[label].exports < linkage->table.symbols.count;
    return matter;
}

static void add_nets(Arena *arena, Hypergraph *graph, const Linkage *linkage, uint32_t symbol,
                     bool count_exports)
{
    const SymbolTable *table = &linkage->table;
    const Linked *linked = &table->symbols.items[symbol];
    Numbers definers = lists_get(&table->definers, symbol);
    Numbers exporters = lists_get(&table->exporters, symbol);
    if (count_exports && linked->exported)
        nets_add(arena, &graph->copies, exporters.items[0], exporters, (Net){.exports = 1});
    if (linked->is_state && linked->is_unified)
        nets_add(arena, &graph->cuts, definers.items[0], definers, (Net){.symbols = UNIFIED_STATE});
    Numbers weak_users = lists_get(&table->weak_users, symbol);
    if (weak_users.count)
        nets_add(arena, &graph->cuts, definers.items[0], weak_users, (Net){.symbols = 1});

    // The references that leave their groups all have the same provider.
    bool started = false;
    EACH_REF (reference, linkage_references(linkage, symbol)) {
        if (linkage->group_of[reference->user] == linkage->group_of[reference->provider])
            continue;
        if (!started)
            nets_add(arena, &graph->cuts, reference->provider, (Numbers){0},
                     (Net){.symbols = 1,
                           .exports = count_exports && !linked->exported && !linked->crosses_free});
        started = true;
        vec_push(arena, &graph->cuts.nodes, reference->user);
        vec_last(graph->cuts.list).count++;
    }
}

// A lazy part is one node, and gets room for just that.
static void close_lazy_parts(Arena *arena, const PlanRequest *request, Problem *problem)
{
    Goal *goal = &problem->goal;
    Capacity *capacities = (Capacity *)goal->label_capacity;
    bool *is_lazy = NEW_ARRAY(arena, bool, goal->label_count);
    for (uint32_t i = 0; i < problem->graph.node_count; i++) {
        const Weight *node = &problem->graph.nodes[i];
        if (!node->pinned || !strings_contain(request->lazy, problem->labels.items[node->label]))
            continue;
        is_lazy[node->label] = true;
        if (node->size < capacities[node->label].size)
            capacities[node->label].size = node->size;
    }
    goal->is_lazy = is_lazy;
    goal->has_homes = true; // so that the part keeps its label, and with it that limit
}

Problem problem_build(Arena *arena, const PlanRequest *request, const Linkage *linkage)
{
    Problem problem = {0};
    Arena scratch = {0};
    uint32_t count = (uint32_t)request->members.count;
    Hypergraph members = {
        .node_count = count,
        .nodes = weigh_members(arena, &problem, request, linkage),
        .uses = linkage_graph(&scratch, count, linkage->constraints, (Pairs){0}),
    };
    problem.goal = set_goal(arena, &problem, request);
    members.largest_part = goal_roomiest(&problem.goal).size;
    bool count_exports = exports_matter(&problem.goal, linkage);
    for (uint32_t symbol = 0; symbol < linkage->table.symbols.count; symbol++)
        add_nets(&scratch, &members, linkage, symbol, count_exports);
    problem.graph = hypergraph_contract(arena, &members, linkage->group_of, linkage->groups.count);
    if (request->lazy.count)
        close_lazy_parts(arena, request, &problem);
    arena_free(&scratch);
    return problem;
}
