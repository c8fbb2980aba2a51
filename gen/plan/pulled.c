#include "plan/pulled.h"

#include "check/hazard.h"

static bool has_state(const Object *object)
{
    return object->has_initializer ||
           vec_any(object->behaviour.routines, routine, routine.exit_priority) ||
           vec_any(object->symbols, symbol,
                   (symbol.flags & SYMBOL_DEFINED) && !(symbol.flags & SYMBOL_SYNTHETIC) &&
                       (symbol.flags & SYMBOL_WRITABLE) && !hazard_is_reserved(symbol.name));
}

// Members come first among the nodes, and then the pulled objects.
typedef struct {
    Arena *arena;
    const Graph *merged;
    Objects pulled;
    uint32_t member_count;
    Map definers; // among the pulled objects
    MemberUses uses;
    Numbers single; // the pulled objects of which there must be one copy
    bool *is_single;
} Pulling;

static void mark_single(Pulling *pulling, uint32_t node)
{
    if (node < pulling->member_count || pulling->is_single[node])
        return;
    pulling->is_single[node] = true;
    pulling->single.items[pulling->single.count++] = node;
}

static void add_uses(Pulling *pulling, uint32_t node, const Object *object)
{
    bool is_pulled = node >= pulling->member_count;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every node has an object
    EACH_REF (symbol, object->symbols) {
        bool is_copy = symbol->flags & SYMBOL_DEFINED;
        if (symbol->binding == BINDING_LOCAL || (symbol->flags & SYMBOL_SYNTHETIC))
            continue;
        const Definition *own = graph_definition(graph_find(pulling->merged, symbol->name),
                                                 pulling->merged->nodes.items[0]);
        const Object *definer = own || is_copy ? NULL : map_get(&pulling->definers, symbol->name);
        if (definer) {
            uint32_t provider = pulling->member_count + (uint32_t)(definer - pulling->pulled.items);
            vec_push(pulling->arena, &pulling->uses,
                     (MemberUse){symbol->name, node, provider, .binds = NULL});
        } else if (own && is_pulled &&
                   (!is_copy || hazard_overrides(own->symbol, symbol) ||
                    hazard_overrides(symbol, own->symbol) ||
                    (hazard_is_shared_state(symbol, own->flags) &&
                     !hazard_is_reserved(symbol->name)))) {
            vec_push(pulling->arena, &pulling->uses,
                     (MemberUse){symbol->name, (uint32_t)own->unit->position, node, .binds = NULL});
            mark_single(pulling, node);
        }
    }
}

// An object that pulls in one that must have a single copy must have a single copy too. Returns the
// sets of objects that this joins.
static uint32_t *join_singles(Pulling *pulling, uint32_t count)
{
    Arena *arena = pulling->arena;
    Pairs arcs = {0};
    EACH (use, pulling->uses)
        vec_push(arena, &arcs, (Pair){use.provider, use.user});
    Lists users = lists_from_arcs(arena, count, arcs);
    arcs.count = 0;
    for (size_t i = 0; i < pulling->single.count; i++) {
        uint32_t node = pulling->single.items[i];
        EACH (user, lists_get(&users, node)) {
            mark_single(pulling, user);
            if (user >= pulling->member_count) {
                vec_push(arena, &arcs, (Pair){user, node});
                vec_push(arena, &arcs, (Pair){node, user});
            }
        }
    }
    Lists joined = lists_from_arcs(arena, count, arcs);
    uint32_t *set_of = NEW_ARRAY(arena, uint32_t, count);
    lists_components(arena, &joined, set_of);
    return set_of;
}

void pulled_bind(Arena *arena, const PlanRequest *request, const Graph *merged, MemberUses *bonds)
{
    if (!request->pulled.count)
        return;
    Arena scratch = {0};
    uint32_t members = (uint32_t)request->members.count,
             count = members + (uint32_t)request->pulled.count;
    Pulling pulling = {&scratch,
                       merged,
                       request->pulled,
                       members,
                       .single.items = NEW_ARRAY(&scratch, uint32_t, count),
                       .is_single = NEW_ARRAY(&scratch, bool, count)};
    EACH_REF (object, request->pulled)
        EACH_REF (symbol, object->symbols)
            if ((symbol->flags & SYMBOL_DEFINED) && symbol->binding != BINDING_LOCAL &&
                (symbol->binding == BINDING_STRONG || !map_get(&pulling.definers, symbol->name)))
                map_put(&scratch, &pulling.definers, symbol->name, object);
    for (uint32_t node = 0; node < count; node++) {
        const Object *object = node < members ? request->members.items[node].object
                                              : &request->pulled.items[node - members];
        add_uses(&pulling, node, object);
        if (node >= members && has_state(object))
            mark_single(&pulling, node);
    }

    uint32_t *set_of = join_singles(&pulling, count);
    uint32_t *first_user = numbers_filled(&scratch, count, NONE);
    EACH (use, pulling.uses) {
        if (use.user >= members || !pulling.is_single[use.provider])
            continue;
        uint32_t *first = &first_user[set_of[use.provider]];
        *first = *first == NONE ? use.user : *first;
        if (*first != use.user)
            vec_push(arena, bonds,
                     (MemberUse){use.symbol, use.user, *first,
                                 .binds = "whose static library must be linked once"});
    }
    arena_free(&scratch);
}
