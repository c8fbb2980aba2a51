// Most symbols have one provider, and a use of one is simply an arc. A symbol with several, such as
// a template instance, needs any one of them, and a careless choice would invent a cycle. So the
// groups that the plain arcs make are first put in an order where each comes after some provider of
// all that it uses, and the choices then follow that order.
#include "plan/linkage.h"

#include "plan/hazards.h"

Lists linkage_graph(Arena *arena, uint32_t member_count, MemberUses references, Pairs bonds)
{
    Arena scratch = {0};
    Pairs arcs = {0};
    EACH_REF (reference, references) {
        if (reference->provider == NONE)
            continue;
        vec_push(&scratch, &arcs, (Pair){reference->user, reference->provider});
        if (reference->binds)
            vec_push(&scratch, &arcs, (Pair){reference->provider, reference->user});
    }
    EACH (bond, bonds) {
        vec_push(&scratch, &arcs, bond);
        vec_push(&scratch, &arcs, (Pair){bond.to, bond.from});
    }
    Lists graph = lists_from_arcs(arena, member_count, arcs);
    arena_free(&scratch);
    return graph;
}

static void bond_namesakes(Arena *arena, Map *first_of, const char *name, Member *member,
                           const Members *members, Pairs *bonds)
{
    Member **first = (Member **)map_slot(arena, first_of, name);
    if (!*first)
        *first = member;
    else
        vec_push(arena, bonds,
                 (Pair){(uint32_t)(*first - members->items), (uint32_t)(member - members->items)});
}

static bool has_device_symbols(const Object *object)
{
    return vec_any(object->symbols, symbol, symbol.flags & SYMBOL_DEVICE);
}

// Device code that could not be read, such as PTX, may call any other.
static void bond_unread_device_code(Arena *arena, const Members *members, Pairs *bonds)
{
    uint32_t unread = NONE;
    for (uint32_t i = 0; i < members->count; i++)
        if (members->items[i].object->unread)
            unread = i;
    for (uint32_t i = 0; i < members->count && unread != NONE; i++)
        if (members->items[i].object->unread || has_device_symbols(members->items[i].object))
            vec_push(arena, bonds, (Pair){unread, i});
}

static Pairs find_bonds(Arena *arena, const PlanRequest *request)
{
    Pairs bonds = {0};
    Map paths = {0}, pins = {0}, folders = {0};
    EACH_REF (member, request->members) {
        bond_namesakes(arena, &paths, member->match_path, member, &request->members, &bonds);
        if (request->folders.count)
            bond_namesakes(arena, &folders, request->folders.items[member - request->members.items],
                           member, &request->members, &bonds);
        if (member->pin)
            bond_namesakes(arena, &pins, member->pin, member, &request->members, &bonds);
    }
    EACH (set, request->together)
        EACH (member, set)
            vec_push(arena, &bonds, (Pair){set.items[0], member});
    bond_unread_device_code(arena, &request->members, &bonds);
    return bonds;
}

static Lists find_groups(Arena *arena, Linkage *linkage, uint32_t member_count)
{
    Lists graph = linkage_graph(arena, member_count, linkage->constraints, linkage->bonds);
    uint32_t count = lists_components(arena, &graph, linkage->group_of);
    linkage->groups = lists_from_classes(arena, count, linkage->group_of, member_count);
    return graph;
}

// A topological sort of groups and symbols. A group waits for all that it uses, and a symbol for
// any one of its providers.
typedef struct {
    Arena *arena;
    uint32_t group_count;
    Pairs arcs; // from what is waited for; symbols are numbered after the groups
    uint32_t *waiting;
} Waits;

static void add_wait(Waits *waits, uint32_t waiter, uint32_t awaited)
{
    vec_push(waits->arena, &waits->arcs, (Pair){awaited, waiter});
    waits->waiting[waiter] = waiter < waits->group_count ? waits->waiting[waiter] + 1 : 1;
}

static uint32_t provider_in_group(const Linkage *linkage, uint32_t symbol, uint32_t user)
{
    EACH (provider, lists_get(&linkage->table.providers, symbol))
        if (linkage->group_of[provider] == linkage->group_of[user])
            return provider;
    return NONE;
}

static void add_choices(Waits *waits, Linkage *linkage, uint32_t symbol)
{
    bool is_awaited = false;
    EACH_REF (reference, linkage_references(linkage, symbol)) {
        if (reference->provider == NONE)
            reference->provider = provider_in_group(linkage, symbol, reference->user);
        if (reference->provider == NONE && !reference->binds) {
            add_wait(waits, linkage->group_of[reference->user], waits->group_count + symbol);
            is_awaited = true;
        }
    }
    if (is_awaited)
        EACH (provider, lists_get(&linkage->table.providers, symbol))
            add_wait(waits, waits->group_count + symbol, linkage->group_of[provider]);
}

static uint32_t *place_groups(Arena *arena, Linkage *linkage, const Lists *graph)
{
    uint32_t groups = linkage->groups.count, symbols = linkage->table.users.count, placed = 0;
    Waits waits = {arena, groups, .waiting = NEW_ARRAY(arena, uint32_t, groups + symbols)};
    for (uint32_t member = 0; member < graph->count; member++)
        EACH (used, lists_get(graph, member))
            if (linkage->group_of[used] != linkage->group_of[member])
                add_wait(&waits, linkage->group_of[member], linkage->group_of[used]);
    for (uint32_t symbol = 0; symbol < symbols; symbol++)
        add_choices(&waits, linkage, symbol);
    Lists waiters = lists_from_pairs(arena, groups + symbols, waits.arcs);

    Numbers queue = {0};
    for (uint32_t group = 0; group < groups; group++)
        if (!waits.waiting[group])
            vec_push(arena, &queue, group);
    uint32_t *place_of = numbers_filled(arena, groups, NONE), lowest = 0;
    for (size_t next = 0; placed < groups; next++) {
        if (next == queue.count) { // every choice that is left closes some cycle
            while (place_of[lowest] != NONE)
                lowest++;
            waits.waiting[lowest] = 0;
            vec_push(arena, &queue, lowest);
        }
        uint32_t done = queue.items[next];
        if (done < groups)
            place_of[done] = placed++;
        EACH (waiter, lists_get(&waiters, done))
            if (waits.waiting[waiter] && !--waits.waiting[waiter])
                vec_push(arena, &queue, waiter);
    }
    return place_of;
}

// The earliest provider; but for a reference that binds, the nearest, since every member on a path
// between the two will join their group.
static uint32_t choose_provider(const Linkage *linkage, const uint32_t *place_of, Numbers providers,
                                const MemberUse *reference)
{
    int64_t ideal = reference->binds ? place_of[linkage->group_of[reference->user]] : 0;
    int64_t least = INT64_MAX;
    uint32_t choice = NONE;
    EACH (provider, providers) {
        int64_t distance = llabs(place_of[linkage->group_of[provider]] - ideal);
        if (distance < least) {
            least = distance;
            choice = provider;
        }
    }
    return choice;
}

// Between marked parts every reference is a dependency, so `references` is the start of
// `constraints`, and a choice of provider is made in both.
static void list_references(Arena *arena, Linkage *linkage, BoundaryKind boundary)
{
    const SymbolTable *table = &linkage->table;
    size_t count = table->users.starts[table->users.count];
    MemberUses *all = &linkage->all;
    all->count = 0;
    vec_reserve(arena, all, count + linkage->hazards.count + 1);
    for (uint32_t symbol = 0; symbol < table->symbols.count; symbol++) {
        const Linked *linked = &table->symbols.items[symbol];
        bool has_choice =
            boundary == BOUNDARY_MARKED && lists_get(&table->providers, symbol).count > 1;
        EACH (user, lists_get(&table->users, symbol))
            vec_push(arena, all,
                     (MemberUse){linked->name, user, has_choice ? NONE : linked->winner,
                                 .binds = linked->confined});
    }
    vec_append(arena, all, linkage->hazards);
    linkage->references = (MemberUses){all->items, count, 0};
    linkage->constraints = vec_from(*all, boundary == BOUNDARY_MARKED ? 0 : count);
}

static void choose_providers(Linkage *linkage, uint32_t member_count)
{
    Arena scratch = {0};
    Lists graph = find_groups(&scratch, linkage, member_count);
    uint32_t *place_of = place_groups(&scratch, linkage, &graph);
    for (uint32_t symbol = 0; symbol < linkage->table.symbols.count; symbol++) {
        Numbers providers = lists_get(&linkage->table.providers, symbol);
        EACH_REF (reference, linkage_references(linkage, symbol))
            if (reference->provider == NONE)
                reference->provider = choose_provider(linkage, place_of, providers, reference);
    }
    arena_free(&scratch);
}

static void form_groups(Arena *arena, const PlanRequest *request, Linkage *linkage)
{
    uint32_t member_count = (uint32_t)request->members.count;
    list_references(arena, linkage, request->boundary);
    if (request->boundary == BOUNDARY_MARKED)
        choose_providers(linkage, member_count);
    find_groups(arena, linkage, member_count);
}

Linkage linkage_build(Arena *arena, const PlanRequest *request)
{
    Linkage linkage = {
        .table = symbol_table_build(arena, request),
        .bonds = find_bonds(arena, request),
        .group_of = NEW_ARRAY(arena, uint32_t, request->members.count),
    };
    linkage.hazards = hazards_find(arena, request, &linkage.table);
    form_groups(arena, request, &linkage);
    return linkage;
}

bool linkage_waive(Arena *arena, const PlanRequest *request, Linkage *linkage)
{
    const Member *members = request->members.items;
    MemberUses kept = {0};
    EACH (hazard, linkage->hazards) {
        bool is_waived = hazard.is_waivable && members[hazard.user].prebuilt &&
                         members[hazard.provider].prebuilt;
        vec_push(arena, is_waived ? &linkage->waived : &kept, hazard);
    }
    if (kept.count == linkage->hazards.count)
        return false;
    linkage->hazards = kept;
    form_groups(arena, request, linkage);
    return true;
}
