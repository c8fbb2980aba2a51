// Each archive is taken for the shared library that all its members would make.
#include "audit/auditor.h"

#include "base/components.h"
#include "base/path.h"
#include "check/advice.h"
#include "obj/demangle.h"

enum { MOST_SYMBOLS = 6, MOST_STEPS = 12, MOST_NAMES = 6 };

typedef struct Site Site;

// A definition. Those of one name are chained, one for each library, the latest first.
struct Site {
    const Symbol *symbol;
    const Object *object;
    size_t library;
    bool is_exported;
    Site *next;
};

// What one library takes from another.
typedef struct {
    size_t from, to;
    Strings symbols;
} Step;

typedef struct {
    const Auditor *auditor;
    Binaries libraries;
    Map sites;
    VEC(Step) steps;
    Indices *needs; // by library
} Set;

static const char *label_of(Arena *arena, const Object *object)
{
    const char *file = path_base(object->path);
    return object->member ? text_format(arena, "%s(%s)", file, object->member) : file;
}

static void define(Set *set, size_t library, const Object *object, const Symbol *symbol)
{
    void **slot = map_slot(set->auditor->arena, &set->sites, symbol->name);
    Site *latest = *slot;
    bool is_exported = symbol->flags & SYMBOL_EXPORTED;
    if (!latest || latest->library != library) {
        *slot = NEW(set->auditor->arena, Site);
        *(Site *)*slot = (Site){symbol, object, library, is_exported, latest};
    } else if (is_exported != (object->format == FORMAT_ELF)) {
        // Of several copies, one that is hidden hides an ELF symbol; elsewhere one export will do.
        *latest = (Site){symbol, object, library, is_exported, latest->next};
    }
}

static void index_definitions(Set *set)
{
    size_t total = 0;
    EACH (library, set->libraries)
        EACH_REF (object, library->objects)
            total += object->symbols.count;
    map_reserve(set->auditor->arena, &set->sites, total / 2);
    for (size_t i = 0; i < set->libraries.count; i++)
        EACH_REF (object, set->libraries.items[i]->objects)
            EACH_REF (symbol, object->symbols)
                if (symbol->flags & SYMBOL_DEFINED && !(symbol->flags & SYMBOL_OLD_VERSION))
                    define(set, i, object, symbol);
}

static int merit(const Site *site)
{
    return 2 * site->is_exported + (site->symbol->binding == BINDING_STRONG);
}

// The definition that `user` would get. `is_sole` says that no other library would do as well.
static const Site *choose(const Site *sites, size_t user, bool *is_sole)
{
    const Site *best = NULL;
    for (const Site *site = sites; site; site = site->next) {
        if (site->library == user)
            return site;
        if (!best || merit(site) >= merit(best)) {
            *is_sole = !best || merit(site) > merit(best);
            best = site;
        }
    }
    return best;
}

static void report_hidden(const Set *set, size_t user, const Object *object, const Site *site)
{
    Arena *arena = set->auditor->arena;
    const char *from = set->libraries.items[user]->name;
    const char *to = set->libraries.items[site->library]->name;
    Finding *finding = findings_add(set->auditor->findings, CODE_MISSING_EXPORT, site->symbol->name, to);
    finding_add_user(set->auditor->findings, finding, from, label_of(arena, object));
    if (finding->message)
        return;
    finding->defined_in = label_of(arena, site->object);
    if (site->is_exported) {
        finding->message = text_format(arena, "%s declares %s hidden, so it could not use %s's",
                                       from, finding->name, to);
        finding->help = "use the exported declaration, or put the two in one library";
    } else {
        finding->message =
            text_format(arena, "%s uses %s, which %s would not export", from, finding->name, to);
        finding->help = "add an export macro to the declaration, or put the two in one library";
    }
}

// Returns how many different symbols the library takes from outside the set.
static size_t resolve_library(Set *set, size_t user, Map *outside)
{
    Arena *arena = set->auditor->arena, scratch = {0};
    size_t *step_to = NEW_ARRAY(&scratch, size_t, set->libraries.count); // from 1
    Map own_outside = {0};
    EACH_REF (object, set->libraries.items[user]->objects) {
        EACH_REF (symbol, object->symbols) {
            if (symbol->flags & (SYMBOL_DEFINED | SYMBOL_SYNTHETIC) || symbol->binding == BINDING_WEAK)
                continue;
            bool is_sole = false;
            const Site *site = choose(map_get(&set->sites, symbol->name), user, &is_sole);
            if (!site && map_add(&scratch, &own_outside, symbol->name))
                map_add(arena, outside, symbol->name);
            if (!site || site->library == user)
                continue;
            if (!site->is_exported || symbol->flags & SYMBOL_INTERNAL)
                report_hidden(set, user, object, site);
            if (!is_sole)
                continue;
            if (!step_to[site->library]) {
                vec_push(arena, &set->steps, (Step){.from = user, .to = site->library});
                vec_push(arena, &set->needs[user], site->library);
                step_to[site->library] = set->steps.count;
            }
            vec_push(arena, &set->steps.items[step_to[site->library] - 1].symbols, symbol->name);
        }
    }
    arena_free(&scratch);
    return own_outside.count;
}

static int compare_steps(const void *first, const void *second)
{
    const Step *a = first, *b = second;
    if (a->symbols.count != b->symbols.count)
        return a->symbols.count < b->symbols.count ? -1 : 1;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return (a->to > b->to) - (a->to < b->to);
}

// One finding for each group of libraries that all need each other, about its thinnest step.
static void report_cycle(const Set *set, const size_t *component, const Step *thinnest)
{
    Arena *arena = set->auditor->arena;
    Findings *findings = set->auditor->findings;
    Binary **libraries = set->libraries.items;
    Finding *finding = findings_add(findings, CODE_DEPENDENCY_CYCLE, thinnest->symbols.items[0],
                                    libraries[thinnest->to]->name);
    size_t group = component[thinnest->from], steps = 0;
    Strings names = {0};
    for (size_t i = 0; i < set->libraries.count; i++) {
        if (component[i] == group) {
            vec_push(arena, &names, libraries[i]->name);
            finding_add_user(findings, finding, libraries[i]->name, NULL);
        }
    }
    EACH_REF (step, set->steps)
        if (component[step->from] == group && component[step->to] == group && steps++ < MOST_STEPS)
            finding_note(findings, finding, "%s needs from %s: %s", libraries[step->from]->name,
                         libraries[step->to]->name,
                         advice_list(arena, demangle_all(arena, step->symbols), MOST_SYMBOLS));
    if (steps > MOST_STEPS)
        finding_note(findings, finding, "%zu more such steps are not shown", steps - MOST_STEPS);
    finding->message =
        text_format(arena, "%s depend on each other", advice_list(arena, names, MOST_NAMES));
    finding->help = "make them one library, or move members; `cleave plan` on the same files "
                    "proposes parts with no cycle";
}

static void report_cycles(Set *set)
{
    Arena *arena = set->auditor->arena;
    const size_t *component = components_find(arena, set->needs, set->libraries.count);
    size_t kept = 0;
    EACH (step, set->steps) {
        if (component[step.from] == component[step.to]) {
            strings_sort_unique(&step.symbols);
            set->steps.items[kept++] = step;
        }
    }
    set->steps.count = kept;
    vec_sort(&set->steps, compare_steps);
    bool *reported = NEW_ARRAY(arena, bool, set->libraries.count);
    EACH_REF (step, set->steps) {
        if (!reported[component[step->from]])
            report_cycle(set, component, step);
        reported[component[step->from]] = true;
    }
}

static void measure(const Auditor *auditor, const Binary *archive, size_t outside)
{
    Measure measure = {.image = archive->name};
    vec_push(auditor->arena, &measure.figures, (Figure){"members", archive->objects.count});
    vec_push(auditor->arena, &measure.figures, (Figure){"outside_symbols", outside});
    vec_push(auditor->arena, &auditor->findings->measures, measure);
    EACH_REF (object, archive->objects)
        if (object->unread && object->format == FORMAT_COFF)
            findings_skip(auditor->findings, code_table[CODE_MISSING_EXPORT].name, "%s: %s",
                          label_of(auditor->arena, object), object->unread);
}

void audit_archives(const Auditor *auditor, const Binary *first)
{
    Set set = {.auditor = auditor};
    EACH (binary, auditor->given)
        if (binary_is_compatible(binary, first))
            vec_push(auditor->arena, &set.libraries, binary);
    set.needs = NEW_ARRAY(auditor->arena, Indices, set.libraries.count);
    index_definitions(&set);
    Map outside = {0};
    size_t archives = 0, members = 0;
    for (size_t i = 0; i < set.libraries.count; i++) {
        const Binary *library = set.libraries.items[i];
        if (library->image)
            continue;
        measure(auditor, library, resolve_library(&set, i, &outside));
        archives++;
        members += library->objects.count;
    }
    report_cycles(&set);
    buffer_printf(auditor->summary, "%zu archive%s: %zu member%s, using %zu symbol%s defined outside the set\n",
                  archives, text_plural(archives), members, text_plural(members), outside.count,
                  text_plural(outside.count));
}
