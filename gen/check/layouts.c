// abi-mismatch. A type crosses between two objects when one uses a symbol of the other whose type
// leads to it. Most names have one layout in the whole project, which the summaries show. Only
// where one has two is the debug information read again, to see whether it crosses.
#include <inttypes.h>

#include "check/advice.h"
#include "check/checker.h"
#include "check/debug_object.h"
#include "check/flag_difference.h"
#include "check/layout_probe.h"
#include "obj/cxx_name.h"
#include "obj/cxx_readable.h"
#include "obj/dwarf/debug_info.h"

typedef struct {
    const Checker *checker;
    Arena *scratch;
    VEC(uint64_t) disputed; // the names that have several layouts, sorted
    Map opened;             // DebugInfo, by a probe's path or a unit's address
    LayoutProbes *probes;   // NULL where sources are not compiled again
    Map probed;             // by a probe's cause: whether it showed any difference
    DebugObjects objects;
} LayoutComparison;

// The symbols that one object takes from another.
typedef struct {
    const Node *user_node;
    const Unit *user, *definer;
    Strings symbols;
} ObjectUse;

typedef VEC(ObjectUse *) ObjectUses;

static int compare_numbers(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void find_disputed(LayoutComparison *comparison)
{
    VEC(TypeDigest) all = {0};
    EACH (node, comparison->checker->graph->nodes)
        EACH (unit, node->units)
            if (unit->home == node || !unit->home->image)
                vec_append(comparison->scratch, &all, unit->object->behaviour.types);
    EACH (library, comparison->checker->graph->outside)
        if (!library->is_archive && library->units.count)
            vec_append(comparison->scratch, &all, library->units.items[0]->object->behaviour.types);
    vec_sort(&all, compare_numbers); // by name, which comes first
    for (size_t i = 1; i < all.count; i++)
        if (all.items[i].name == all.items[i - 1].name &&
            all.items[i].layout != all.items[i - 1].layout)
            vec_push(comparison->scratch, &comparison->disputed, all.items[i].name);
}

static bool is_disputed(const LayoutComparison *comparison, TypeDigest type)
{
    return comparison->disputed.count &&
           bsearch(&type.name, comparison->disputed.items, comparison->disputed.count,
                   sizeof type.name, compare_numbers);
}

static bool disagree(const LayoutComparison *comparison, const Unit *a, const Unit *b)
{
    return vec_any(a->object->behaviour.types, mine,
                   is_disputed(comparison, mine) &&
                       vec_any(b->object->behaviour.types, theirs,
                               mine.name == theirs.name && mine.layout != theirs.layout));
}

static DebugInfo *open_probe(LayoutComparison *comparison, const Unit *unit)
{
    const char *path = debug_object_make(&comparison->objects, unit);
    void **slot = path ? map_slot(comparison->scratch, &comparison->opened, path) : NULL;
    if (slot && !*slot)
        *slot = debug_info_open(comparison->scratch, path);
    return slot ? *slot : NULL;
}

static DebugInfo *open_unit(LayoutComparison *comparison, const Unit *unit)
{
    Arena *scratch = comparison->scratch;
    void **slot =
        map_slot(scratch, &comparison->opened, text_format(scratch, "%p", (const void *)unit));
    if (!*slot)
        *slot = unit_debug_info(scratch, comparison->checker->graph, unit);
    return *slot;
}

static const char *describe_position(Arena *arena, Field field)
{
    bool is_bytes = !field.is_virtual && field.position % 8 == 0;
    return text_format(arena, "%s %" PRIu64,
                       field.is_virtual ? "slot"
                       : is_bytes       ? "offset"
                                        : "bit",
                       field.position / (is_bytes ? 8 : 1));
}

// The first field that the two have in different places, in words; or NULL. `*shared` is set if
// they have any field in common: two types that have none are not one type.
static const char *moved_field(const Checker *checker, const ObjectUse *crossing,
                               const StructLayout *used, const StructLayout *defined, bool *shared)
{
    Arena *arena = checker->arena;
    EACH (mine, used->fields) {
        EACH (theirs, defined->fields) {
            if (mine.is_virtual != theirs.is_virtual || !text_equal(mine.name, theirs.name))
                continue;
            *shared = true;
            if (mine.position != theirs.position)
                return text_format(
                    arena, "%s is at %s in %s, and at %s in %s",
                    findings_demangle(checker->findings, text_copy(arena, mine.name)),
                    describe_position(arena, mine), crossing->user->label,
                    describe_position(arena, theirs), crossing->definer->label);
        }
    }
    return NULL;
}

static bool is_constructor_of(const Checker *checker, const char *symbol,
                              const StructLayout *record)
{
    const char *plain = cxx_readable_plain_name(checker->arena, record->name);
    return text_equal(
        cxx_readable_plain_name(checker->arena, findings_demangle(checker->findings, symbol)),
        text_format(checker->arena, "%s::%s", plain,
                    cxx_readable_identifier(checker->arena, plain)));
}

static void report(const Checker *checker, const ObjectUse *crossing, const StructLayout *record,
                   const char *symbol, const char *difference)
{
    Arena *arena = checker->arena;
    const Model *model = checker->graph->model;
    Finding *finding = findings_add(checker->findings, CODE_ABI_MISMATCH,
                                    text_copy(arena, record->name), crossing->definer->home->name);
    finding_add_user(checker->findings, finding, crossing->user_node->name, crossing->user->label);
    if (finding->message)
        return;
    finding->defined_in = crossing->definer->label;
    finding->location = advice_debug_place(arena, model, crossing->definer, record->place);
    finding->message = text_format(
        arena, "%s is laid out differently in %s and %s, and crosses between them through %s",
        finding->name, crossing->user->label, crossing->definer->label,
        findings_demangle(checker->findings, symbol));
    finding_note(checker->findings, finding, "%s", difference);
    const char *flags = flag_difference_describe(arena, crossing->definer, crossing->user);
    finding->cause = flags;
    if (flags)
        finding_note(checker->findings, finding, "%s", flags);
    finding->help =
        flags ? "give both the same flags: a macro that changes a public type must be public too"
              : "make both see one definition, under the same macros and packing";
}

// A class that is thrown, or cast to, crosses although no parameter leads to it.
static StructLayouts find_reached(const Checker *checker, const char *symbol, DebugInfo *user,
                                  DebugInfo *definer)
{
    if (cxx_name_role(symbol) != CXX_TYPE_INFO)
        return debug_info_reached(definer, symbol, user);
    const char *name = cxx_readable_parse(findings_demangle(checker->findings, symbol)).subject;
    StructLayouts reached = {0};
    if (debug_info_record(user, name) && debug_info_record(definer, name))
        vec_push(checker->arena, &reached, debug_info_record(definer, name));
    return reached;
}

// A library may keep private members at the end of a struct that only it allocates. So a difference
// in size alone counts only if the side with the smaller one makes room for it, or if it is
// passed by value.
static void compare(const Checker *checker, const ObjectUse *crossing, DebugInfo *user,
                    DebugInfo *definer)
{
    EACH (symbol, crossing->symbols) {
        StructLayouts reached = find_reached(checker, symbol, user, definer);
        EACH (defined, reached) {
            const StructLayout *used = debug_info_record(user, defined->name);
            if (used->digest.layout == defined->digest.layout)
                continue;
            bool shared = false;
            const char *difference = moved_field(checker, crossing, used, defined, &shared);
            bool is_short =
                used->size < defined->size
                    ? is_constructor_of(checker, symbol, used) || debug_info_holds(user, used)
                    : used->size > defined->size && debug_info_holds(definer, defined);
            bool is_copied =
                used->size != defined->size && debug_info_passes(definer, symbol, defined);
            if (!difference && shared && (is_short || is_copied))
                difference = text_format(
                    checker->arena, "it has %" PRIu64 " bytes in %s, and %" PRIu64 " in %s",
                    used->size, crossing->user->label, defined->size, crossing->definer->label);
            if (difference)
                report(checker, crossing, defined, symbol, difference);
        }
    }
}

static bool have_any_dispute(const DebugInfo *a, const DebugInfo *b)
{
    StructLayouts records = debug_info_records(a);
    return vec_any(records, record,
                   debug_info_record(b, record->name) &&
                       debug_info_record(b, record->name)->digest.layout != record->digest.layout);
}

// It was compiled elsewhere, with flags that are not known.
static bool is_described_prebuilt(const Unit *unit)
{
    return !unit_compile(unit) && unit->object->behaviour.types.count;
}

static DebugInfo *open_or_probe(LayoutComparison *comparison, const Unit *unit)
{
    return unit->object->behaviour.types.count ? open_unit(comparison, unit)
                                               : open_probe(comparison, unit);
}

// Whether only a prebuilt object has debug information, and the other can be compiled with it.
static bool needs_probe(const LayoutComparison *comparison, const Unit *prebuilt, const Unit *other)
{
    return comparison->probes && is_described_prebuilt(prebuilt) &&
           !other->object->behaviour.types.count && debug_object_is_possible(other);
}

// If one pair of sources compiles to the same layouts, other pairs whose flags differ in the same
// way are not compiled again.
static void check_crossing(LayoutComparison *comparison, const ObjectUse *crossing)
{
    Arena *scratch = comparison->scratch;
    ProbeCause cause = comparison->probes ? layout_probe_cause(comparison->probes, crossing->user,
                                                               crossing->definer)
                                          : (ProbeCause){0};
    bool is_spared = cause.key && !cause.is_pervasive && map_get(&comparison->probed, cause.key);
    DebugInfo *user = NULL, *definer = NULL;
    if (cause.key && !is_spared) {
        user = open_probe(comparison, crossing->user);
        definer = open_probe(comparison, crossing->definer);
        if (user && definer && !have_any_dispute(user, definer))
            map_add(scratch, &comparison->probed, cause.key);
    }
    if (needs_probe(comparison, crossing->user, crossing->definer) ||
        needs_probe(comparison, crossing->definer, crossing->user)) {
        user = open_or_probe(comparison, crossing->user);
        definer = open_or_probe(comparison, crossing->definer);
    } else if (!(user && definer) && disagree(comparison, crossing->user, crossing->definer)) {
        user = open_unit(comparison, crossing->user);
        definer = open_unit(comparison, crossing->definer);
    }
    if (user && definer)
        compare(comparison->checker, crossing, user, definer);
}

static void add_crossing(Arena *arena, ObjectUses *crossings, Map *by_definer, ObjectUse crossing,
                         const char *symbol)
{
    ObjectUse **known = (ObjectUse **)map_slot(
        arena, by_definer, text_format(arena, "%p", (const void *)crossing.definer));
    if (!*known) {
        *(*known = NEW(arena, ObjectUse)) = crossing;
        vec_push(arena, crossings, *known);
    }
    vec_push(arena, &(*known)->symbols, symbol);
}

// As node_resolve, which knows only the project's images.
static const Definition *resolve(const Graph *graph, const Node *node, const char *symbol)
{
    const Definition *own = node_resolve(graph, node, symbol);
    const Import *import = own ? NULL : graph_import(graph_find(graph, symbol), node);
    const Definition *provider = import ? import->provider : NULL;
    return provider && !provider->node->image && is_described_prebuilt(provider->unit) ? provider
                                                                                       : own;
}

// A host is taken to call, through dlsym, whatever a module exports.
static void check_user(LayoutComparison *comparison, const Node *node, const Unit *unit)
{
    const Checker *checker = comparison->checker;
    Arena scratch = {0};
    ObjectUses crossings = {0};
    Map by_definer = {0};
    bool looks_up = false;
    EACH_REF (symbol, unit->object->symbols) {
        if (symbol->flags & (SYMBOL_DEFINED | SYMBOL_DEVICE))
            continue;
        looks_up |= strings_contain(STRINGS("dlsym", "GetProcAddress"), symbol->name);
        const Definition *definition = resolve(checker->graph, node, symbol->name);
        if (definition)
            add_crossing(&scratch, &crossings, &by_definer,
                         (ObjectUse){node, unit, definition->unit, {0}}, symbol->name);
    }
    for (size_t i = 0; looks_up && i < checker->graph->nodes.count; i++) {
        const Node *module = checker->graph->nodes.items[i];
        EACH (export, module->definitions)
            if (module->image->kind == KIND_MODULE && module != node &&
                export->exposure == EXPORTED && export->symbol->binding == BINDING_STRONG)
                add_crossing(&scratch, &crossings, &by_definer,
                             (ObjectUse){node, unit, export->unit, {0}}, export->name->text);
    }
    EACH (crossing, crossings)
        check_crossing(comparison, crossing);
    arena_free(&scratch);
}

// A system's libraries are built from the headers that it ships, so nothing is in doubt there.
static bool is_third_party(const Node *library)
{
    return !library->image && !library->is_toolchain && !text_starts(library->path, "/usr/lib") &&
           !text_starts(library->path, "/lib");
}

// Whether an object that has any struct to pass uses the definition.
static bool is_used_with_types(const Definition *definition)
{
    for (const Import *import = definition->name->imports; import; import = import->next)
        if (import->provider == definition &&
            vec_any(import->uses, use, use.unit->object->behaviour.types.count))
            return true;
    return false;
}

// Few users can rebuild a library that came stripped, so --strict lets these skips pass.
static void skip_stripped(LayoutComparison *comparison)
{
    const Checker *checker = comparison->checker;
    Strings names = {0};
    EACH (library, checker->graph->outside) {
        const Unit *unit = library->units.count ? library->units.items[0] : NULL;
        if (unit && !library->is_archive && is_third_party(library) &&
            checker->rules->shows_debug_info && !unit->object->behaviour.types.count &&
            vec_any(library->definitions, definition, is_used_with_types(definition)) &&
            !open_unit(comparison, unit))
            vec_push(checker->arena, &names, library->name);
    }
    size_t first = checker->findings->skipped.count;
    if (names.count)
        findings_skip(checker->findings, code_table[CODE_ABI_MISMATCH].name,
                      "there is no debug information in %s",
                      strings_list(checker->arena, names, 3));
    findings_excuse_skips(checker->findings, first);
}

void check_layouts(const Checker *checker)
{
    Arena scratch = {0};
    LayoutComparison comparison = {
        checker, &scratch,
        .objects = {&scratch, checker->graph->model, .findings = checker->findings}};
    find_disputed(&comparison);
    bool has_prebuilt =
        vec_any(checker->graph->nodes, node,
                vec_any(node->units, unit, is_described_prebuilt(unit))) ||
        vec_any(checker->graph->outside, library,
                !library->is_archive && vec_any(library->units, unit, is_described_prebuilt(unit)));
    if (checker->index) {
        comparison.probes = layout_probes_open(&scratch, checker->index->survey, has_prebuilt);
        skip_stripped(&comparison);
    }
    EACH (node, checker->graph->nodes)
        EACH (unit, node->units)
            if (!node->is_archive &&
                (comparison.probes ||
                 vec_any(unit->object->behaviour.types, type, is_disputed(&comparison, type))))
                check_user(&comparison, node, unit);
    arena_free(&scratch);
}
