#include "check/copies.h"

// Two modules may each keep their own on purpose. A module and its host seldom do.
static bool is_hosted_pair(ImageCopy host, ImageCopy module)
{
    return host.node != module.node &&
           (host.matters || module.matters || !hosts_can_provide(host.definition));
}

static bool meets_host_or_module(const Checker *checker, ImageCopy copy, Copies in_modules,
                                 Copies in_hosts)
{
    RootSet roots = checker->reach->declared[copy.node->index];
    return (roots_meet(roots, checker->hosting.programs) &&
            vec_any(in_modules, module, is_hosted_pair(copy, module))) ||
           (roots_meet(roots, checker->hosting.modules) &&
            vec_any(in_hosts, host, is_hosted_pair(host, copy)));
}

static Copies copies_under(Arena *arena, const Reach *reach, Copies copies, RootSet roots)
{
    Copies found = {0};
    EACH (copy, copies)
        if (roots_meet(reach->declared[copy.node->index], roots))
            vec_push(arena, &found, copy);
    return found;
}

Copies copies_keep_colliding(const Checker *checker, Copies copies, bool with_modules)
{
    if (copies.count < 2)
        return (Copies){0};
    Arena scratch = {0};
    const Reach *reach = checker->reach;
    RootSet once = roots_empty(&scratch, reach), twice = roots_empty(&scratch, reach);
    RootSet mattering = roots_empty(&scratch, reach), faulty = roots_empty(&scratch, reach);
    EACH (copy, copies) {
        RootSet roots = reach->declared[copy.node->index];
        roots_add_common(twice, once, roots);
        roots_add(once, roots);
        if (copy.matters)
            roots_add(mattering, roots);
    }
    roots_add_common(faulty, twice, mattering);
    Copies in_modules = {0}, in_hosts = {0};
    if (with_modules) {
        in_modules = copies_under(&scratch, reach, copies, checker->hosting.modules);
        in_hosts = copies_under(&scratch, reach, copies, checker->hosting.programs);
    }
    vec_filter(&copies, copy,
               roots_meet(faulty, reach->declared[copy.node->index]) ||
                   meets_host_or_module(checker, copy, in_modules, in_hosts));
    arena_free(&scratch);
    return copies;
}

int copies_compare(const void *left, const void *right)
{
    size_t a = ((const ImageCopy *)left)->node->index, b = ((const ImageCopy *)right)->node->index;
    return (a > b) - (a < b);
}

Copies copies_find_colliding(const Checker *checker, const Name *name, CopyTest *counts,
                             CopyTest *matters, bool with_modules)
{
    Copies copies = {0};
    for (const Definition *at = name->definitions; at; at = at->next)
        if (at->node->image && !at->node->is_archive && (!counts || counts(checker, at)))
            vec_push(checker->arena, &copies, (ImageCopy){at->node, at, matters(checker, at)});
    vec_sort(&copies, copies_compare);
    return copies_keep_colliding(checker, copies, with_modules);
}

const char *copies_list_images(Arena *arena, Copies copies)
{
    Strings names = {0};
    EACH (copy, copies)
        vec_push(arena, &names, copy.node->name);
    return strings_list(arena, names, MOST_IMAGES);
}

bool copies_are_not_unified(const Checker *checker, const Definition *definition)
{
    return definition->exposure != EXPORTED || !checker->rules->unifies_data;
}

void copies_add_holders(const Checker *checker, Finding *finding, Copies copies)
{
    EACH (copy, copies)
        finding_add_user(checker->findings, finding, copy.node->name, copy.definition->unit->label);
}
