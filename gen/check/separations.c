// Units that must share a file, and that a manifest's parts keep apart. Between marked parts, most
// kinds of bond have checks of their own, and a dependency makes some others harmless.
#include "check/checker.h"
#include "check/relations.h"
#include "graph/division.h"

static Code code_of(BondKind kind)
{
    switch (kind) {
    case BOND_COPY:
        return CODE_DUPLICATE_STATE;
    case BOND_SECTION:
        return CODE_SPLIT_SECTION;
    case BOND_DEVICE:
        return CODE_CROSS_LIBRARY_DEVICE_CALL;
    case BOND_EARLY:
        return CODE_INIT_ORDER;
    case BOND_VERSION:
    case BOND_WRAP:
        return CODE_LOST_OVERRIDE;
    default:
        return CODE_MISSING_EXPORT;
    }
}

static void report(const Checker *checker, const Node *node, Separation separation)
{
    Bond bond = separation.bond;
    const char *user = separation.user->name, *definer = separation.definer->name;
    Finding *finding = findings_add(checker->findings, code_of(bond.kind), bond.name, definer);
    finding_add_user(checker->findings, finding, user, bond.user->label);
    finding->level = LEVEL_ERROR;
    if (finding->message)
        return;
    finding->defined_in = bond.definer->label;
    finding->location = separation.user->place;
    finding->message =
        text_format(checker->arena, "%s cannot be apart from %s: %s uses %s, %s", user, definer,
                    bond.user->label, finding->name, bond_reason(bond.kind));
    const char *plan = text_format(checker->arena, "let `cleave plan %s` choose the parts",
                                   node->image->target->name);
    if (bond.user->home == node)
        finding->help =
            text_format(checker->arena, "move %s into %s, or %s", bond.user->label, definer, plan);
    else if (bond.definer->home == node)
        finding->help =
            text_format(checker->arena, "move %s into %s, or %s", bond.definer->label, user, plan);
    else
        finding->help =
            text_format(checker->arena, "move the files that use it into one part, or %s", plan);
}

static void report_marked(const Checker *checker, BondKind kind, const Node *node, const Unit *user,
                          const Definition *definition, const char *name)
{
    report(checker, node,
           (Separation){{kind, name, user, definition->unit},
                        node->image->parts.items[0],
                        definition->node->image->parts.items[0]});
}

// The call would go through a table that the loader may not have filled yet.
static void check_resolvers(const Checker *checker, const Node *node)
{
    EACH (import, node->imports)
        EACH (use, import->uses)
            if ((use.symbol->flags & SYMBOL_CALLED_EARLY) && import->provider &&
                nodes_are_siblings(node, import->provider->node))
                report_marked(checker, BOND_EARLY, node, use.unit, import->provider,
                              import->name->text);
}

// An unversioned reference binds to a name's oldest version, but only within the first file that
// has the name. So the versions of a name must not be in unrelated parts.
static void check_versions(const Checker *checker, const Node *node)
{
    EACH (old, node->definitions) {
        if (!(old->symbol->flags & SYMBOL_OLD_VERSION))
            continue;
        for (const Definition *other = old->name->definitions; other; other = other->next)
            if (nodes_are_siblings(node, other->node) &&
                !(other->symbol->flags & SYMBOL_OLD_VERSION) &&
                !node_depends_on(checker->graph, node, other->node))
                report_marked(checker, BOND_VERSION, node, old->unit, other, old->name->text);
    }
}

static const Unit *find_user(const Node *node, const char *name, unsigned flags)
{
    EACH (unit, node->units)
        EACH_REF (symbol, unit->object->symbols)
            if ((symbol->flags & (SYMBOL_DEFINED | SYMBOL_REFERENCED)) == flags &&
                symbol->binding != BINDING_LOCAL && text_equal(symbol->name, name))
                return unit;
    return NULL;
}

// Merged, one part's --wrap holds for all. lld and mold also redirect the uses that lie in the same
// object as the definition, and that part must then reach the wrapper.
static void check_wrapper(const Checker *checker, const Node *node, const Definition *wrapper,
                          const char *name)
{
    bool wraps = strings_contain(node->policy.wrapped, name);
    bool reaches =
        wrapper->exposure == EXPORTED && node_depends_on(checker->graph, node, wrapper->node);
    const Unit *user = wraps ? NULL : find_user(node, name, SYMBOL_REFERENCED);
    if (!user && !(wraps && reaches) && linker_looks_back(wrapper->node->linker))
        user = find_user(node, name, SYMBOL_DEFINED | SYMBOL_REFERENCED);
    if (user)
        report_marked(checker, BOND_WRAP, node, user, wrapper, name);
}

static void check_wrappers(const Checker *checker, const Node *node)
{
    EACH (name, node->policy.wrapped) {
        const Definition *wrapper = graph_definition(
            graph_find(checker->graph, text_concat(checker->arena, "__wrap_", name)), node);
        EACH (other, checker->graph->nodes)
            if (wrapper && nodes_are_siblings(node, other))
                check_wrapper(checker, other, wrapper, name);
    }
}

void check_separations(const Checker *checker)
{
    EACH (node, checker->graph->nodes) {
        if (node->is_read && node_is_marked_part(node)) {
            check_resolvers(checker, node);
            check_versions(checker, node);
            check_wrappers(checker, node);
        } else if (node->is_read && image_is_divided(node->image)) {
            Separations separations = division_separations(checker->arena, checker->graph, node);
            EACH (separation, separations)
                report(checker, node, separation);
        }
    }
}
