// A strong definition that one link meets twice, or that two images of one process export.
#include "check/copies.h"
#include "check/shared_name.h"

static bool is_strong_export(const Checker *checker, const Definition *definition)
{
    (void)checker;
    return definition->exposure == EXPORTED && definition->symbol->binding == BINDING_STRONG &&
           !(definition->symbol->flags & SYMBOL_OLD_VERSION);
}

// One object linked twice is one definition: its code is the same, and its state is judged apart.
static bool is_same_object(ImageCopy a, ImageCopy b)
{
    const Object *first = a.definition->unit->object, *second = b.definition->unit->object;
    return text_equal(first->path, second->path) && text_equal(first->member, second->member);
}

// A library that leaves its names to the loader expects that a program may override them.
static bool is_override(ImageCopy program, ImageCopy library)
{
    return node_is_program(program.node) && library.node->image->allows_undefined;
}

// Whether some link takes the name from one of the two, with the other on its line as well.
static bool is_link_ambiguous(ImageCopy a, ImageCopy b)
{
    for (const Import *import = a.definition->name->imports; import; import = import->next)
        if (vec_any(import->node->links, edge, edge.node == a.node) &&
            vec_any(import->node->links, edge, edge.node == b.node))
            return true;
    return false;
}

static bool has_conflict(const Checker *checker, ImageCopy copy, Copies copies)
{
    const RootSet *roots = checker->reach->loaded;
    EACH (other, copies)
        if (!is_same_object(copy, other) && !is_override(copy, other) &&
            !is_override(other, copy) &&
            (roots_meet(roots[copy.node->index], roots[other.node->index]) ||
             is_link_ambiguous(copy, other)))
            return true;
    return false;
}

static void check_exported_twice(const Checker *checker, const Name *name)
{
    Copies colliding =
        copies_find_colliding(checker, name, is_strong_export, is_strong_export, false);
    Copies copies = {0};
    EACH (copy, colliding)
        if (has_conflict(checker, copy, colliding))
            vec_push(checker->arena, &copies, copy);
    if (!copies.count || shared_name_is_meant(checker->rules, name->text))
        return;
    Finding *finding =
        findings_add_about(checker->findings, CODE_DUPLICATE_SYMBOL, copies.items[0].definition);
    for (size_t i = 1; i < copies.count && i <= MOST_IMAGES; i++)
        finding_note(checker->findings, finding, "also defined in %s, for %s",
                     copies.items[i].definition->unit->label, copies.items[i].node->name);
    for (const Import *import = name->imports; import; import = import->next)
        finding_add_import(checker->findings, finding, import);
    finding->message = text_format(checker->arena, "%s is exported by %s, which load together",
                                   finding->name, copies_list_images(checker->arena, copies));
    finding->cause = copies_list_images(checker->arena, copies);
    finding->help =
        "callers get whichever comes first: keep one, rename one, or stop exporting one";
}

static void check_clashes(const Checker *checker, const Node *node)
{
    EACH (clash, node->clashes) {
        if (clash.first->name->on_device || (clash.first->flags & SYMBOL_SYNTHETIC))
            continue;
        Finding *finding =
            findings_add_about(checker->findings, CODE_DUPLICATE_SYMBOL, clash.first);
        if (finding->notes.count < MOST_IMAGES)
            finding_note(checker->findings, finding, "also defined in %s", clash.second->label);
        finding->message =
            text_format(checker->arena, "%s defines %s more than once", node->name, finding->name);
        finding->cause =
            text_format(checker->arena, "%s\n%s", clash.first->unit->label, clash.second->label);
        finding->help = "keep one definition; one in a header must be `inline` or `static`";
    }
}

void check_duplicate_symbols(const Checker *checker)
{
    EACH (name, checker->graph->names)
        if (copies_may_collide(name))
            check_exported_twice(checker, name);
    EACH (node, checker->graph->nodes)
        if (!node->is_archive && !node->policy.allows_duplicates)
            check_clashes(checker, node);
}
