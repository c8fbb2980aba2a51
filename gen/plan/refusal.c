#include "plan/refusal.h"

#include "plan/problem.h"
#include "plan/untangle.h"

// What a part can hold only so much of.
typedef enum { RESOURCE_PINS, RESOURCE_SIZE, RESOURCE_EXPORTS, RESOURCE_COUNT } Resource;

// The members, sorted into sets, and what each set holds.
typedef struct {
    Lists members;
    const uint32_t *set_of;
    uint64_t *loads[RESOURCE_COUNT];
} Sets;

static Sets weigh_sets(Arena *arena, const PlanRequest *request, const Linkage *linkage,
                       const uint32_t *set_of, uint32_t count)
{
    uint32_t member_count = (uint32_t)request->members.count;
    Sets sets = {lists_from_classes(arena, count, set_of, member_count), .set_of = set_of};
    for (int resource = 0; resource < RESOURCE_COUNT; resource++)
        sets.loads[resource] = NEW_ARRAY(arena, uint64_t, count);

    Map pins = {0};
    for (uint32_t i = 0; i < member_count; i++) {
        const Member *member = &request->members.items[i];
        sets.loads[RESOURCE_SIZE][set_of[i]] += member_size(member);
        sets.loads[RESOURCE_PINS][set_of[i]] += member->pin && map_add(arena, &pins, member->pin);
    }
    uint32_t *counted = numbers_filled(arena, count, NONE);
    for (uint32_t symbol = 0; symbol < linkage->table.symbols.count; symbol++) {
        if (!linkage->table.symbols.items[symbol].exported)
            continue;
        EACH (definer, lists_get(&linkage->table.definers, symbol)) {
            sets.loads[RESOURCE_EXPORTS][set_of[definer]] += counted[set_of[definer]] != symbol;
            counted[set_of[definer]] = symbol;
        }
    }
    return sets;
}

// The heaviest set, if it is over `limit`; else NONE.
static uint32_t find_overweight(const Sets *sets, Resource resource, uint64_t limit)
{
    uint32_t heaviest = NONE;
    for (uint32_t set = 0; set < sets->members.count; set++) {
        if (sets->loads[resource][set] > limit) {
            limit = sets->loads[resource][set];
            heaviest = set;
        }
    }
    return heaviest;
}

typedef struct {
    uint64_t key;
    uint32_t index;
} Keyed;

static int compare_keyed(const void *a, const void *b)
{
    const Keyed *first = a, *second = b;
    if (first->key != second->key)
        return first->key < second->key ? -1 : 1;
    return first->index < second->index ? -1 : 1;
}

// Marks the longest cycle that references alone make among the members of `set`.
static const bool *find_cycle(Arena *arena, const PlanRequest *request, const Linkage *linkage,
                              Numbers set)
{
    uint32_t count = (uint32_t)request->members.count,
             *cycle_of = NEW_ARRAY(arena, uint32_t, count);
    Arena scratch = {0};
    Pairs arcs = {0};
    EACH_REF (reference, linkage->references)
        if (request->boundary == BOUNDARY_MARKED)
            vec_push(&scratch, &arcs, (Pair){reference->user, reference->provider});
    Lists graph = lists_from_arcs(&scratch, count, arcs);
    uint32_t *lengths = NEW_ARRAY(arena, uint32_t, lists_components(arena, &graph, cycle_of)),
             longest = 0;
    arena_free(&scratch);
    EACH (member, set)
        if (++lengths[cycle_of[member]] > lengths[longest])
            longest = cycle_of[member];
    bool *in_cycle = NEW_ARRAY(arena, bool, count);
    EACH (member, set)
        in_cycle[member] = cycle_of[member] == longest && lengths[longest] > 1;
    return in_cycle;
}

static void blame(Arena *arena, const PlanRequest *request, const Linkage *linkage,
                  const Sets *sets, uint32_t set, Plan *plan)
{
    VEC(Keyed) members = {0};
    const bool *in_cycle = find_cycle(arena, request, linkage, lists_get(&sets->members, set));
    EACH (member, lists_get(&sets->members, set)) {
        uint64_t size = member_size(&request->members.items[member]);
        vec_push(arena, &members, (Keyed){~(size | (uint64_t)in_cycle[member] << 63), member});
        plan->cycle_length += in_cycle[member];
        plan->cycle_size += in_cycle[member] ? size : 0;
    }
    vec_sort(&members, compare_keyed);
    EACH (member, members)
        vec_push(arena, &plan->group, member.index);
    plan->group_size = sets->loads[RESOURCE_SIZE][set];
    plan->group_exports = sets->loads[RESOURCE_EXPORTS][set];
}

// A group that is over `limit`, and that removing references could break into pieces that fit.
struct OversizedGroup {
    uint32_t group;
    Sets bonded;
    Resource resource;
    uint64_t limit;
};

MemberUses refusal_breakers(Arena *arena, const Linkage *linkage, const OversizedGroup *oversized)
{
    const Sets *bonded = &oversized->bonded;
    uint32_t *node_of = numbers_filled(arena, bonded->members.count, NONE);
    uint64_t *loads = NEW_ARRAY(arena, uint64_t, bonded->members.count);
    CyclicGraph graph = {.loads = loads, .capacity = oversized->limit};
    EACH (member, lists_get(&linkage->groups, oversized->group)) {
        uint32_t set = bonded->set_of[member];
        if (node_of[set] == NONE)
            loads[node_of[set] = graph.node_count++] = bonded->loads[oversized->resource][set];
    }

    VEC(Keyed) inside = {0}; // sorted, so that the references of one arc are neighbours
    for (uint32_t i = 0; i < linkage->constraints.count; i++) {
        const MemberUse *reference = &linkage->constraints.items[i];
        uint64_t from = node_of[bonded->set_of[reference->user]];
        uint64_t to = node_of[bonded->set_of[reference->provider]];
        if (from != NONE && to != NONE && from != to)
            vec_push(arena, &inside, (Keyed){from << 32 | to << 1 | !!reference->binds, i});
    }
    vec_sort(&inside, compare_keyed);
    uint32_t *arc_of = NEW_ARRAY(arena, uint32_t, inside.count);
    for (size_t i = 0; i < inside.count; i++) {
        uint64_t key = inside.items[i].key;
        if (!i || key != inside.items[i - 1].key)
            vec_push(arena, &graph.arcs,
                     (Arc){(uint32_t)(key >> 32), (uint32_t)key >> 1, 0, key & 1});
        vec_last(graph.arcs).weight++;
        arc_of[i] = (uint32_t)graph.arcs.count - 1;
    }

    MemberUses breakers = {0};
    const bool *removed = untangle(arena, &graph);
    for (size_t i = 0; i < inside.count; i++)
        if (removed[arc_of[i]])
            vec_push(arena, &breakers, linkage->constraints.items[inside.items[i].index]);
    return breakers;
}

// The sets of members that the request keeps together, whatever they refer to.
static Sets find_bonded_sets(Arena *arena, const PlanRequest *request, const Linkage *linkage)
{
    uint32_t count = (uint32_t)request->members.count, *set_of = NEW_ARRAY(arena, uint32_t, count);
    Lists bonds = linkage_graph(arena, count, (MemberUses){0}, linkage->bonds);
    return weigh_sets(arena, request, linkage, set_of, lists_components(arena, &bonds, set_of));
}

// What is pinned to one of today's parts must fit that part, however roomy the others are.
static bool find_overfilled_home(Arena *arena, const PlanRequest *request, const Linkage *linkage,
                                 Plan *plan)
{
    Sets bonded = find_bonded_sets(arena, request, linkage);
    for (uint32_t i = 0; i < request->members.count; i++) {
        const char *pin = request->members.items[i].pin;
        uint32_t set = bonded.set_of[i];
        EACH (home, request->homes) {
            Capacity capacity = problem_capacity(home.limits);
            if (!text_equal(home.name, pin) ||
                (bonded.loads[RESOURCE_SIZE][set] <= capacity.size &&
                 bonded.loads[RESOURCE_EXPORTS][set] <= capacity.exports))
                continue;
            plan->outcome = PLAN_GROUP_TOO_LARGE;
            plan->group_limits = (Budget){capacity.size, capacity.exports};
            blame(arena, request, linkage, &bonded, set, plan);
            return true;
        }
    }
    return false;
}

bool refusal_find(Arena *arena, const PlanRequest *request, const Linkage *linkage,
                  Capacity capacity, Plan *plan)
{
    const uint64_t limits[RESOURCE_COUNT] = {1, capacity.size, capacity.exports};
    Sets groups = weigh_sets(arena, request, linkage, linkage->group_of, linkage->groups.count);
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        uint32_t group = find_overweight(&groups, resource, limits[resource]);
        if (group == NONE)
            continue;
        plan->outcome = resource == RESOURCE_PINS ? PLAN_PINS_INSEPARABLE : PLAN_GROUP_TOO_LARGE;
        plan->group_limits = (Budget){capacity.size, capacity.exports};
        Sets bonded = find_bonded_sets(arena, request, linkage);
        uint32_t set = find_overweight(&bonded, resource, limits[resource]);
        if (set != NONE) {
            blame(arena, request, linkage, &bonded, set, plan);
        } else {
            blame(arena, request, linkage, &groups, group, plan);
            plan->oversized = NEW(arena, OversizedGroup);
            *plan->oversized = (OversizedGroup){group, bonded, resource, limits[resource]};
        }
        return true;
    }
    return request->homes.count && find_overfilled_home(arena, request, linkage, plan);
}
