// Symbols, state and type information that one process would hold twice.
#include "check/advice.h"
#include "check/checker.h"
#include "check/hazard.h"
#include "check/headers/headers.h"
#include "check/shared_name.h"
#include "obj/cxx_name.h"

enum { MOST_IMAGES = 4 };

// One image's copy of something.
typedef struct {
    const Node *node;
    const Definition *definition; // NULL for local data
    bool matters;                 // it makes a fault of any copy that it loads with
} ImageCopy;

typedef VEC(ImageCopy) Copies;

static bool has_copies(const Name *name)
{
    const Definition *first = name->definitions;
    // Two programs never share a process.
    return name->is_in_library && first->next && !name->on_device &&
           !(first->flags & SYMBOL_SYNTHETIC);
}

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

// Keeps the copies that share a process with another, where one of those there matters. Modules
// join their hosts' processes only if `with_modules`.
static Copies keep_colliding(const Checker *checker, Copies copies, bool with_modules)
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

// The merged link would have one copy.
static void raise_between_parts(Finding *finding, Copies copies)
{
    EACH (copy, copies)
        if (node_is_shared(copy.node) && copy.node->image->target->images.count > 1 &&
            vec_any(copies, other,
                    nodes_are_siblings(copy.node, other.node) && (copy.matters || other.matters)))
            finding->level = LEVEL_ERROR;
}

static int compare_copies(const void *left, const void *right)
{
    size_t a = ((const ImageCopy *)left)->node->index, b = ((const ImageCopy *)right)->node->index;
    return (a > b) - (a < b);
}

typedef bool Trait(const Checker *checker, const Definition *definition);

// `counts` may be NULL, for every definition.
static Copies colliding_copies(const Checker *checker, const Name *name, Trait *counts,
                               Trait *matters, bool with_modules)
{
    Copies copies = {0};
    for (const Definition *at = name->definitions; at; at = at->next)
        if (at->node->image && !at->node->is_archive && (!counts || counts(checker, at)))
            vec_push(checker->arena, &copies, (ImageCopy){at->node, at, matters(checker, at)});
    vec_sort(&copies, compare_copies);
    return keep_colliding(checker, copies, with_modules);
}

static const char *list_images(Arena *arena, Copies copies)
{
    Strings names = {0};
    EACH (copy, copies)
        vec_push(arena, &names, copy.node->name);
    return strings_list(arena, names, MOST_IMAGES);
}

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
    for (const Import *import = a.definition->name->imports; import; import = import->next) {
        bool has_a = false, has_b = false;
        EACH (edge, import->node->links) {
            has_a |= edge.node == a.node;
            has_b |= edge.node == b.node;
        }
        if (has_a && has_b)
            return true;
    }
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
    Copies colliding = colliding_copies(checker, name, is_strong_export, is_strong_export, false);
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
                                   finding->name, list_images(checker->arena, copies));
    finding->cause = list_images(checker->arena, copies);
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
        if (has_copies(name))
            check_exported_twice(checker, name);
    EACH (node, checker->graph->nodes)
        if (!node->is_archive && !node->policy.allows_duplicates)
            check_clashes(checker, node);
}

static bool loader_keeps_apart(const Checker *checker, const Definition *definition)
{
    return definition->exposure != EXPORTED || !checker->rules->unifies_data;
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
    return loader_keeps_apart(checker, definition) || binds_apart(checker, definition);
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
    const Source *source = definition->unit->source;
    return definition->symbol->binding == BINDING_WEAK &&
           !hazard_is_excused_cache(definition->symbol, !source || !source->compile) &&
           (hazard_is_shared_state(definition->symbol, definition->flags) ||
            is_initialised_again(checker, definition));
}

static bool is_mergeable(const Checker *checker, const Definition *definition)
{
    (void)checker;
    return definition->symbol->binding == BINDING_WEAK;
}

static void add_holders(const Checker *checker, Finding *finding, Copies copies)
{
    EACH (copy, copies)
        finding_add_user(checker->findings, finding, copy.node->name, copy.definition->unit->label);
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
    add_holders(checker, finding, copies);
    raise_between_parts(finding, copies);
    size_t live = 0;
    EACH (copy, copies)
        live += !is_initialised_again(checker, copy.definition);
    finding->message = text_format(arena, "%s %s each of %s", finding->name,
                                   live > 1 ? "has a separate copy in" : "is initialised by",
                                   list_images(arena, copies));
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
        if (!has_copies(name))
            continue;
        Copies copies =
            colliding_copies(checker, name, tag_flags(name) ? is_mergeable : is_mergeable_state,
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
    copies = keep_colliding(checker, copies, true);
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
    finding->cause = list_images(arena, copies);
    finding->message = text_format(
        arena, "%s has a separate copy in each of %s, which take it from the archive %s",
        finding->name, list_images(arena, copies), archive->name);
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
        if (common->symbol->binding != BINDING_COMMON || common->unit->home != part)
            continue;
        Copies copies = {0};
        bool matters = false;
        for (const Definition *at = common->name->definitions; at; at = at->next) {
            if (at != common && !nodes_are_siblings(at->node, part))
                continue;
            vec_push(checker->arena, &copies,
                     (ImageCopy){at->node, at, loader_keeps_apart(checker, at)});
            matters |= vec_last(copies).matters;
        }
        vec_sort(&copies, compare_copies);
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
        else if (node_is_shared(node) && node->image->target->images.count > 1)
            check_commons(checker, node);
    EACH (node, checker->graph->outside)
        check_archive_state(checker, node);
}

static void check_type(const Checker *checker, const Name *name)
{
    Arena *arena = checker->arena;
    Copies copies = colliding_copies(checker, name, NULL, loader_keeps_apart, false);
    const Definition *user = NULL;
    EACH (copy, copies)
        user = copy.definition->flags & SYMBOL_USED_BY_CODE ? copy.definition : user;
    if (!user || !hazard_is_users_class(arena, name->text))
        return;
    const Definition *first = copies.items[0].definition;
    Finding *finding = findings_add_about(checker->findings, CODE_SPLIT_TYPE_IDENTITY, first);
    add_holders(checker, finding, copies);
    finding->message = text_format(
        arena, "%s has a separate copy in each of %s, and %s throws, catches or casts to it",
        finding->name, list_images(arena, copies), user->node->name);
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
        if (has_copies(name) && cxx_name_role(name->text) == CXX_TYPE_INFO)
            check_type(checker, name);
}
