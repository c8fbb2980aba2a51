// A variable of which one process would hold several copies.
#include "check/copies.h"
#include "check/hazard.h"
#include "check/headers/headers.h"
#include "obj/cxx_name.h"

// The merged link would have one copy.
static void raise_between_parts(Finding *finding, Copies copies)
{
    EACH (copy, copies)
        if (node_is_marked_part(copy.node) &&
            vec_any(copies, other,
                    nodes_are_siblings(copy.node, other.node) && (copy.matters || other.matters)))
            finding->level = LEVEL_ERROR;
}

// -Bsymbolic and protected visibility keep a library on its own copy, although it is exported. GCC
// marks its inline data as unique, which the loader unifies all the same, except with a program's.
static bool binds_apart(const Checker *checker, const Definition *definition)
{
    const Node *node = definition->node;
    if (!node_is_shared(node) ||
        !(node->policy.symbolic_data || (definition->flags & SYMBOL_PROTECTED)))
        return false;
    bool is_unique = definition->symbol->binding == BINDING_WEAK &&
                     text_equal(checker->graph->model->platform.compiler, "gcc");
    for (const Definition *at = definition->name->definitions; at; at = at->next)
        if (at != definition && node_is_linked(at->node) &&
            (node_is_program(at->node) || !is_unique) &&
            nodes_load_together(checker->reach, at->node, node) &&
            node_is_searched_before(checker->graph, at->node, node))
            return true;
    return false;
}

static bool is_kept_apart(const Checker *checker, const Definition *definition)
{
    return copies_are_not_unified(checker, definition) || binds_apart(checker, definition);
}

// The flag that says whether a variable's initialiser has run, or NULL.
static const Name *guard_of(const Checker *checker, const Definition *definition)
{
    return graph_find(checker->graph, cxx_name_guard(checker->arena, definition->name->text));
}

// MinGW imports an inline variable but not its guard, so each image runs the initialiser on it.
static bool is_initialised_again(const Checker *checker, const Definition *definition)
{
    return (definition->flags & (SYMBOL_DLLIMPORT | SYMBOL_WRITABLE)) == SYMBOL_DLLIMPORT &&
           graph_definition(guard_of(checker, definition), definition->node);
}

static bool is_constant(const Definition *definition)
{
    return !(definition->flags & SYMBOL_WRITABLE);
}

// A use in any image shows that a constant is a tag.
static unsigned tag_flags(const Name *name)
{
    unsigned flags = 0;
    for (const Definition *at = name->definitions; at; at = at->next)
        flags |= at->flags & (SYMBOL_TAG | SYMBOL_TAG_OR_EMPTY);
    return flags;
}

static bool is_mergeable_state(const Checker *checker, const Definition *definition)
{
    return definition->symbol->binding == BINDING_WEAK &&
           !hazard_is_excused_cache(definition->symbol, !unit_compile(definition->unit)) &&
           (hazard_is_shared_state(definition->symbol, definition->flags) ||
            is_initialised_again(checker, definition));
}

static bool is_mergeable(const Checker *checker, const Definition *definition)
{
    (void)checker;
    return definition->symbol->binding == BINDING_WEAK;
}

// One byte may be a flag, or a tag or function object, and only its declaration tells which. With
// a guard, its constructor runs in each image, which matters either way.
static bool may_be_empty(const Checker *checker, const Definition *definition)
{
    unsigned tag = tag_flags(definition->name);
    if (tag)
        return !(tag & SYMBOL_TAG);
    return definition->symbol->size == 1 && !cxx_name_is_local(definition->name->text) &&
           !guard_of(checker, definition);
}

static void report_inline_state(const Checker *checker, Copies copies)
{
    Arena *arena = checker->arena;
    Finding *finding =
        findings_add_about(checker->findings, CODE_DUPLICATE_STATE, copies.items[0].definition);
    copies_add_holders(checker, finding, copies);
    raise_between_parts(finding, copies);
    size_t live = 0;
    EACH (copy, copies)
        live += !is_initialised_again(checker, copy.definition);
    finding->message = text_format(arena, "%s %s each of %s", finding->name,
                                   live > 1 ? "has a separate copy in" : "is initialised by",
                                   copies_list_images(arena, copies));
    finding->help = "define it in one source file, behind an exported function";
    if (is_constant(copies.items[0].definition) && live > 1) {
        finding_note(checker->findings, finding,
                     "it is constant, but its address serves as an identity");
        if (checker->rules->unifies_data)
            finding->help = "export it, with the macro on its class or function; or define it in "
                            "one source file";
    }
    EACH (copy, copies)
        if (copy.definition->exposure == EXPORTED && binds_apart(checker, copy.definition))
            finding_note(
                checker->findings, finding,
                "%s exports it, but -Bsymbolic or protected visibility keeps it on its own",
                copy.node->name);
    if (!checker->rules->unifies_data && live > 1)
        finding_note(checker->findings, finding, "Windows does not unify data, exported or not");
}

static bool is_declared_empty(const Index *index, const char *symbol)
{
    Declarations found = index ? index_find(index, symbol) : (Declarations){0};
    EACH (declaration, found)
        if (!declaration->is_empty)
            return false;
    return found.count > 0;
}

static void check_inline_state(const Checker *checker)
{
    Arena *arena = checker->arena;
    VEC(Copies) doubtful = {0};
    VEC(PlaceQuery) wanted = {0};
    EACH (name, checker->graph->names) {
        if (!copies_may_collide(name))
            continue;
        Copies copies = copies_find_colliding(checker, name,
                                              tag_flags(name) ? is_mergeable : is_mergeable_state,
                                              is_kept_apart, true);
        if (!copies.count || hazard_is_reserved(name->text))
            continue;
        if (!may_be_empty(checker, copies.items[0].definition)) {
            report_inline_state(checker, copies);
        } else if (checker->inputs & INPUT_DECLARATIONS) {
            vec_push(arena, &doubtful, copies);
            vec_push(arena, &wanted, (PlaceQuery){name->text, copies.items[0].definition, NOWHERE});
        }
    }
    if (checker->index)
        header_locate(checker->graph, checker->index, wanted.items, wanted.count);
    for (size_t i = 0; i < doubtful.count; i++)
        if (!is_declared_empty(checker->index, wanted.items[i].symbol))
            report_inline_state(checker, doubtful.items[i]);
}

static void check_member_data(const Checker *checker, const Unit *member, const Symbol *symbol)
{
    Arena *arena = checker->arena;
    const Name *name =
        symbol->binding == BINDING_LOCAL ? NULL : graph_find(checker->graph, symbol->name);
    Copies copies = {0};
    EACH (node, member->pulled_by) {
        const Definition *definition = graph_definition(name, node);
        vec_push(arena, &copies,
                 (ImageCopy){node, definition, !definition || is_kept_apart(checker, definition)});
    }
    copies = copies_keep_colliding(checker, copies, true);
    if (!copies.count)
        return;
    const Node *archive = member->home;
    Finding *finding =
        findings_add(checker->findings, CODE_DUPLICATE_STATE, symbol->name, archive->name);
    EACH (copy, copies)
        finding_add_user(checker->findings, finding, copy.node->name, NULL);
    raise_between_parts(finding, copies);
    if (finding->message)
        return;
    finding->defined_in = member->label;
    finding->definition = graph_definition(name, archive);
    finding->cause = copies_list_images(arena, copies);
    finding->message = text_format(
        arena, "%s has a separate copy in each of %s, which take it from the archive %s",
        finding->name, copies_list_images(arena, copies), archive->name);
    finding->help = text_format(arena, "make %s a shared library, or link it into one image only",
                                archive->name);
}

static void check_archive_state(const Checker *checker, const Node *archive)
{
    EACH (member, archive->units) {
        if (member->pulled_by.count < 2)
            continue;
        EACH_REF (symbol, member->object->symbols) {
            unsigned kind = symbol->flags & (SYMBOL_DEFINED | SYMBOL_WRITABLE | SYMBOL_DEVICE);
            if (kind == (SYMBOL_DEFINED | SYMBOL_WRITABLE) && symbol->binding != BINDING_WEAK &&
                !hazard_is_reserved(symbol->name))
                check_member_data(checker, member, symbol);
        }
    }
}

// One link makes one variable of all the tentative definitions of a name, and of any real one.
static void check_commons(const Checker *checker, const Node *part)
{
    EACH (common, part->definitions) {
        if (common->symbol->binding != BINDING_COMMON || common->unit->home != part ||
            (common->flags & SYMBOL_SYNTHETIC))
            continue;
        Copies copies = {0};
        bool matters = false;
        for (const Definition *at = common->name->definitions; at; at = at->next) {
            if (at != common && !nodes_are_siblings(at->node, part))
                continue;
            vec_push(checker->arena, &copies,
                     (ImageCopy){at->node, at, copies_are_not_unified(checker, at)});
            matters |= vec_last(copies).matters;
        }
        vec_sort(&copies, copies_compare);
        if (copies.count > 1 && matters)
            report_inline_state(checker, copies);
    }
}

void check_duplicate_state(const Checker *checker)
{
    check_inline_state(checker);
    EACH (node, checker->graph->nodes)
        if (node->is_archive)
            check_archive_state(checker, node);
        else if (node_is_marked_part(node))
            check_commons(checker, node);
    EACH (node, checker->graph->outside)
        check_archive_state(checker, node);
}
