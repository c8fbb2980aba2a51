// A lazy part starts as the members that are pinned to it. It then takes the archive members that
// only it needs, whatever is bound to those, and if asked the users of its data. Each member that
// joins may bring more.
#include "plan/lazy.h"

static uint32_t number_of(const PlanRequest *request, const char *part)
{
    for (uint32_t i = 0; i < request->lazy.count; i++)
        if (text_equal(request->lazy.items[i], part))
            return i;
    return LOADS_EAGERLY;
}

bool lazy_parts_are_known(const PlanRequest *request)
{
    EACH (name, request->lazy)
        if (!vec_any(request->homes, home, text_equal(home.name, name)) &&
            !vec_any(request->members, member, text_equal(member.pin, name)))
            return false;
    return true;
}

static Members copy_members(Arena *arena, Members members)
{
    Member *items = NEW_ARRAY(arena, Member, members.count);
    return (Members){memcpy(items, members.items, members.count * sizeof *items), members.count, 0};
}

void lazy_adopt(Arena *arena, const Plan *plan, PlanRequest *request)
{
    PlanRequest given = *request;
    given.members = copy_members(arena, request->members);
    vec_detach(&given.homes);

    EACH_REF (part, plan->parts) {
        vec_push(arena, &given.homes, (Home){part->name, part->limits});
        EACH (member, part->members)
            given.members.items[member].home = part->name;
    }
    given.is_given = true;
    given.merged = plan->merged;
    *request = given;
}

static Loading *loading_of(const void *context, const Unit *unit)
{
    return (Loading *)context + unit->position;
}

static bool owes_data(const PlanRequest *request, const SymbolTable *table, uint32_t symbol)
{
    return table->symbols.items[symbol].exported &&
           laziness_owes_data(table->merged->nodes.items[0]->definitions.items[symbol],
                              request->boundary);
}

static Loading *find_loadings(Arena *arena, const PlanRequest *request, const SymbolTable *table)
{
    Loading *loadings = NEW_ARRAY(arena, Loading, request->members.count);
    for (size_t i = 0; i < request->members.count; i++) {
        const Member *member = &request->members.items[i];
        loadings[i] = (Loading){number_of(request, member->pin ? member->pin : member->home),
                                member->is_taken_by_need && !member->pin};
    }
    for (uint32_t symbol = 0; symbol < table->symbols.count; symbol++) {
        Loading *definer = &loadings[table->symbols.items[symbol].winner];
        if (definer->follows_users && owes_data(request, table, symbol))
            *definer = (Loading){LOADS_EAGERLY, false};
    }
    laziness_follow_users(arena, table->merged->nodes.items[0], (Loadings){loading_of, loadings});
    return loadings;
}

// Returns whether the member is new to the part.
static bool join(Member *member, const char *part)
{
    if (member->pin || !part)
        return false;
    member->pin = part;
    return true;
}

static const char *lazy_pin(const PlanRequest *request, uint32_t member)
{
    const char *pin = request->members.items[member].pin;
    return number_of(request, pin) == LOADS_EAGERLY ? NULL : pin;
}

static bool join_groups(PlanRequest *request, const Linkage *linkage)
{
    bool has_grown = false;
    for (uint32_t group = 0; group < linkage->groups.count; group++) {
        const char *part = NULL;
        EACH (member, lists_get(&linkage->groups, group))
            part = part ? part : lazy_pin(request, member);
        EACH (member, lists_get(&linkage->groups, group))
            has_grown |= join(&request->members.items[member], part);
    }
    return has_grown;
}

static bool has_provider_in(const PlanRequest *request, const SymbolTable *table, uint32_t symbol,
                            const char *part)
{
    EACH (provider, lists_get(&table->providers, symbol))
        if (text_equal(lazy_pin(request, provider), part))
            return true;
    return false;
}

// The member of a lazy part that the mention leads into from outside, or NONE.
static uint32_t crossing_of(const PlanRequest *request, const SymbolTable *table,
                            const Mention *mention)
{
    const Definition *definition = mention->definition;
    uint32_t symbol = definition->position, winner = table->symbols.items[symbol].winner;
    const char *own = lazy_pin(request, (uint32_t)mention->use.unit->position);
    if (!symbol_is_data(definition->symbol) || (definition->flags & SYMBOL_SYNTHETIC))
        return NONE;
    if (lazy_data_is_shared_state(definition)) {
        // Each marked part has a copy, so any in a lazy one counts.
        EACH (definer, lists_get(&table->definers, symbol))
            if (request->boundary == BOUNDARY_MARKED && !lazy_pin(request, winner))
                winner = definer;
    } else if (has_provider_in(request, table, symbol, own) ||
               has_provider_in(request, table, symbol, NULL)) {
        return NONE;
    }
    return lazy_pin(request, winner) && !text_equal(lazy_pin(request, winner), own) ? winner : NONE;
}

static bool join_data_users(PlanRequest *request, const SymbolTable *table)
{
    bool has_grown = false;
    EACH_REF (mention, table->merged->nodes.items[0]->mentions) {
        uint32_t definer = crossing_of(request, table, mention);
        if (definer != NONE)
            has_grown |= join(&request->members.items[mention->use.unit->position],
                              lazy_pin(request, definer));
    }
    return has_grown;
}

Linkage lazy_close(Arena *arena, PlanRequest *request)
{
    Members members = request->members = copy_members(arena, request->members);
    SymbolTable table = symbol_table_build(arena, request);
    request->merged = table.merged;
    for (;;) {
        Loading *loadings = find_loadings(arena, request, &table);
        for (size_t i = 0; i < members.count; i++) {
            if (loadings[i].part != LOADS_EAGERLY)
                join(&members.items[i], request->lazy.items[loadings[i].part]);
            else if (number_of(request, members.items[i].home) != LOADS_EAGERLY)
                members.items[i].home = NULL;
        }
        if (request->boundary == BOUNDARY_AUTOMATIC)
            laziness_prefer_eager(arena, table.merged->nodes.items[0],
                                  (Loadings){loading_of, loadings});
        Linkage linkage = linkage_build(arena, request);
        table = linkage.table;
        bool has_grown = join_groups(request, &linkage);
        while (request->closes_lazy && join_data_users(request, &table))
            has_grown = true;
        if (!has_grown)
            return linkage;
    }
}

static void add_fault(Arena *arena, const PlanRequest *request, const Mention *mention,
                      uint32_t definer, Plan *plan)
{
    uint32_t user = (uint32_t)mention->use.unit->position;
    const Member *members = request->members.items;
    vec_push(arena, &plan->lazy_data,
             (LazyData){mention->definition->name->text, members[definer].pin,
                        members[definer].name, user == definer ? NULL : members[user].name,
                        user != definer && (mention->use.symbol->flags & SYMBOL_DEFINED)});
    plan->outcome = PLAN_LAZY_DATA;
}

void lazy_review(Arena *arena, const PlanRequest *asked, const PlanRequest *closed,
                 const Linkage *linkage, Plan *plan)
{
    EACH_REF (part, plan->parts)
        part->is_lazy = strings_contain(closed->lazy, part->name);
    for (uint32_t i = 0; i < closed->members.count; i++) {
        const Member *member = &asked->members.items[i];
        if (lazy_pin(closed, i) && !member->pin && !member->is_taken_by_need &&
            !text_equal(member->home, lazy_pin(closed, i)) && member->object->has_initializer)
            vec_push(arena, &plan->deferred, i);
    }
    // The splitter judges for itself, by what the real linker exports and drops.
    if (!closed->closes_lazy)
        return;
    const SymbolTable *table = &linkage->table;
    EACH_REF (mention, table->merged->nodes.items[0]->mentions) {
        uint32_t definer = crossing_of(closed, table, mention),
                 user = (uint32_t)mention->use.unit->position;
        if (definer != NONE)
            add_fault(arena, closed, mention, definer, plan);
        else if (mention->use.symbol == mention->definition->symbol && lazy_pin(closed, user) &&
                 owes_data(closed, table, mention->definition->position))
            add_fault(arena, closed, mention, user, plan);
    }
}
