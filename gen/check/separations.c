// Units that must share a file under an automatic boundary, and that a manifest's parts keep apart.
#include "check/checker.h"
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
    const char *plan =
        text_format(checker->arena, "let `cleave plan %s` choose the parts", node->name);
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

void check_separations(const Checker *checker)
{
    EACH (node, checker->graph->nodes) {
        if (!node->is_read || !image_is_divided(node->image))
            continue;
        Separations separations = division_separations(checker->arena, checker->graph, node);
        EACH (separation, separations)
            report(checker, node, separation);
    }
}
