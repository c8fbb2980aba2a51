// Type information that one process would hold twice, where types are compared by address.
#include "check/advice.h"
#include "check/copies.h"
#include "check/hazard.h"
#include "obj/cxx_name.h"

static void check_type(const Checker *checker, const Name *name)
{
    Arena *arena = checker->arena;
    Copies copies = copies_find_colliding(checker, name, NULL, copies_are_not_unified, false);
    const Definition *user = NULL;
    EACH (copy, copies)
        user = copy.definition->flags & SYMBOL_USED_BY_CODE ? copy.definition : user;
    if (!user || !hazard_is_users_class(arena, name->text))
        return;
    const Definition *first = copies.items[0].definition;
    Finding *finding = findings_add_about(checker->findings, CODE_SPLIT_TYPE_IDENTITY, first);
    copies_add_holders(checker, finding, copies);
    finding->message = text_format(
        arena, "%s has a separate copy in each of %s, and %s throws, catches or casts to it",
        finding->name, copies_list_images(arena, copies), user->node->name);
    const char *macro = advice_macro(first);
    macro = macro ? macro : "an export macro";
    if (text_ends(finding->name, ">"))
        finding->help = text_format(
            arena, "declare it `extern template` with %s, and instantiate it in a source file",
            macro);
    else
        finding->help = text_format(
            arena, "put %s on the class, and define one of its virtual functions in a source file",
            macro);
}

void check_type_identity(const Checker *checker)
{
    if (checker->rules->compares_types_by_name)
        return;
    EACH (name, checker->graph->names)
        if (copies_may_collide(name) && cxx_name_role(name->text) == CXX_TYPE_INFO)
            check_type(checker, name);
}
