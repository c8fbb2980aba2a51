#include "plan/hazards.h"

#include "check/hazard.h"
#include "graph/bonds.h"
#include "graph/pattern.h"
#include "plan/pulled.h"
#include "plan/start_order.h"

typedef struct {
    Arena *arena;
    const PlanRequest *request;
    const PlatformRules *rules;
} HazardJudge;

static const char CACHED[] = "which is set once, at its first use";

static bool is_state(const HazardJudge *judge, const Definition *definition, const Symbol *copy)
{
    // MinGW can import a variable, and never its guard.
    if (judge->rules->needs_dllimport && cxx_name_role(copy->name) == CXX_GUARD)
        return !cxx_name_is_reserved(copy->name);
    return hazard_is_shared_state(copy, definition->flags) && !hazard_is_reserved(copy->name);
}

static bool is_accepted(const HazardJudge *judge, const char *name)
{
    Strings patterns = judge->request->accepted_state;
    return patterns.count && *pattern_select(judge->arena, patterns, STRINGS(name));
}

static bool is_compared_type(const HazardJudge *judge, const Definition *definition)
{
    const char *name = definition->name->text;
    return !judge->rules->compares_types_by_name && (definition->flags & SYMBOL_USED_BY_CODE) &&
           cxx_name_role(name) == CXX_TYPE_INFO && hazard_is_users_class(judge->arena, name);
}

// Why a definition that the merged link drops cannot be left to another part, or NULL.
static const char *judge_copy(const HazardJudge *judge, const Linked *linked,
                              const Mention *mention)
{
    const Definition *definition = mention->definition;
    const Symbol *winner = definition->symbol, *copy = mention->use.symbol;
    const Member *members = judge->request->members.items;
    Likeness likeness = likeness_of(members[linked->winner].generation,
                                    members[mention->use.unit->position].generation);
    if (hazard_overrides(winner, copy) ||
        ((copy->flags & SYMBOL_DECLARED_WEAK) && !hazard_is_unused(definition->flags)) ||
        (copy->binding == BINDING_COMMON && winner->binding != BINDING_COMMON))
        return "whose default is overridden";
    bool is_duplicated =
        !linked->is_unified && is_state(judge, definition, copy) && !is_accepted(judge, copy->name);
    if (is_duplicated && !linked->is_cache)
        return "which must have one copy";
    if (!linked->is_unified && is_compared_type(judge, definition))
        return "which must have one identity";
    if (hazard_copies_differ(winner, copy, likeness))
        return "whose definitions differ";
    if (!linked->is_unified)
        return is_duplicated ? CACHED : NULL;
    // The loader may choose another copy than the linker did.
    if (copy->binding == BINDING_WEAK &&
        ((copy->flags & SYMBOL_KERNEL) ||
         ((copy->flags & SYMBOL_LAUNCHER) && likeness == BUILT_DIFFERENTLY)))
        return "which launches a GPU kernel";
    if (winner->fingerprint && copy->fingerprint && likeness == BUILT_DIFFERENTLY &&
        winner->fingerprint->extension < copy->fingerprint->extension)
        return "whose copies need different processors";
    return NULL;
}

static const char *judge_mention(const HazardJudge *judge, const Linked *linked,
                                 const Mention *mention)
{
    const Symbol *symbol = mention->use.symbol;
    if (mention->use.unit == mention->definition->unit || mention->definition->name->on_device ||
        (symbol->flags & SYMBOL_SYNTHETIC))
        return NULL;
    if (symbol->flags & SYMBOL_DEFINED)
        return judge_copy(judge, linked, mention);
    bool is_found = linked->exported && !linked->confined && judge->rules->has_flat_namespace;
    return hazard_is_weak_reference(symbol) && !is_found ? "weakly, and would not find it" : NULL;
}

// The other kinds are cured by an export macro, or are judged above.
static bool holds_when_marked(Bond bond)
{
    if (bond.kind == BOND_SECTION)
        return hazard_is_users_section(bond.name);
    return bond.kind == BOND_EARLY || bond.kind == BOND_VERSION || bond.kind == BOND_WRAP;
}

MemberUses hazards_find(Arena *arena, const PlanRequest *request, const SymbolTable *table)
{
    MemberUses found = {0};
    const Node *merged = table->merged->nodes.items[0];
    bool is_marked = request->boundary == BOUNDARY_MARKED;
    Bonds bonds = bonds_find(arena, table->merged, merged);
    EACH (bond, bonds)
        if (!is_marked || holds_when_marked(bond))
            vec_push(arena, &found,
                     (MemberUse){bond.name, (uint32_t)bond.user->position,
                                 (uint32_t)bond.definer->position,
                                 .binds = bond_reason(bond.kind)});
    if (!is_marked)
        return found;

    HazardJudge judge = {arena, request, format_rules(request->format)};
    EACH_REF (mention, merged->mentions) {
        const Linked *linked = &table->symbols.items[mention->definition->position];
        const char *reason = judge_mention(&judge, linked, mention);
        if (reason)
            vec_push(arena, &found,
                     (MemberUse){linked->name, (uint32_t)mention->use.unit->position,
                                 linked->winner, reason, .is_waivable = reason == CACHED});
    }
    pulled_bind(arena, request, table->merged, &found);
    start_order_bind(arena, table, &found);
    return found;
}
