#include "graph/laziness.h"

#include "obj/cxx_name.h"

enum { UNREACHED = NONE - 1 };

static uint32_t part_of(Loadings loadings, const Unit *unit)
{
    const Loading *loading = loadings.of(loadings.context, unit);
    return loading ? loading->part : LOADS_EAGERLY;
}

// Returns whether that changes when the unit loads.
static bool reach(Loadings loadings, const Unit *unit, uint32_t from)
{
    Loading *loading = loadings.of(loadings.context, unit);
    if (!loading || !loading->follows_users || from == UNREACHED || from == loading->part ||
        loading->part == LOADS_EAGERLY)
        return false;
    loading->part = loading->part == UNREACHED ? from : LOADS_EAGERLY;
    return true;
}

// A member comes after the user that pulled it in, so a few passes settle all.
static void spread(const Node *node, Loadings loadings)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        EACH_REF (mention, node->mentions) {
            const Unit *user = mention->use.unit, *definer = mention->definition->unit;
            unsigned flags = mention->use.symbol->flags;
            if (!(flags & SYMBOL_DEFINED) || (flags & SYMBOL_NEAR))
                has_changed |= reach(loadings, definer, part_of(loadings, user));
            if (flags & SYMBOL_NEAR)
                has_changed |= reach(loadings, user, part_of(loadings, definer));
        }
    }
}

void laziness_follow_users(Arena *arena, const Node *node, Loadings loadings)
{
    VEC(Loading *) followers = {0};
    EACH (unit, node->units) {
        Loading *loading = loadings.of(loadings.context, unit);
        if (loading && loading->follows_users)
            vec_push(arena, &followers, loading);
    }
    EACH (follower, followers)
        follower->part = UNREACHED;
    spread(node, loadings);
    EACH (follower, followers)
        follower->part = follower->part == UNREACHED ? LOADS_EAGERLY : follower->part;
    spread(node, loadings);
}

void laziness_prefer_eager(Arena *arena, const Node *node, Loadings loadings)
{
    bool *has_copy = NEW_ARRAY(arena, bool, node->definitions.count);
    EACH_REF (mention, node->mentions) {
        Definition *definition = node->definitions.items[mention->definition->position];
        Use copy = mention->use;
        if (!symbol_is_inline(copy.symbol) || !symbol_is_inline(definition->symbol))
            continue;
        if (!has_copy[definition->position] ||
            (part_of(loadings, definition->unit) != LOADS_EAGERLY &&
             part_of(loadings, copy.unit) == LOADS_EAGERLY)) {
            definition->symbol = copy.symbol;
            definition->unit = (Unit *)copy.unit;
        }
        has_copy[definition->position] = true;
    }
}

// Such tables are weak too, but only the source that has the class's key function makes them.
static bool is_table_of_keyed_class(const Definition *definition)
{
    const char *name = definition->name->text;
    if (cxx_name_role(name) != CXX_VTABLE || cxx_name_is_instance(name) ||
        cxx_name_is_local(name) || cxx_name_is_reserved(name))
        return false;

    return vec_any(definition->unit->object->symbols, member,
                   member.kind == SYMBOL_FUNCTION && member.binding == BINDING_STRONG &&
                       (member.flags & SYMBOL_DEFINED) && cxx_name_is_member(member.name, name));
}

bool laziness_owes_data(const Definition *definition, BoundaryKind boundary)
{
    if (!symbol_is_data(definition->symbol) || (definition->flags & SYMBOL_SYNTHETIC) ||
        definition->name->on_device)
        return false;
    return !symbol_is_inline(definition->symbol) ||
           (boundary == BOUNDARY_AUTOMATIC && is_table_of_keyed_class(definition));
}

bool laziness_is_taken_by_need(const Node *node, const Unit *unit)
{
    return unit->home != node && !vec_any(node->links, edge, edge.node == unit->home && edge.keep);
}
