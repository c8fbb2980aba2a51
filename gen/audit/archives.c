// Each archive is taken for the shared library that all its members would make.
#include "audit/auditor.h"

#include "base/path.h"

typedef struct Site Site;

// A definition. Those of one name are chained, one for each library, the latest first.
struct Site {
    const Symbol *symbol;
    const Object *object;
    size_t library;
    bool is_exported;
    Site *next;
};

typedef struct {
    Site *sites;
    size_t last_user; // counted from 1
} Wanted;

typedef struct {
    const Symbol *symbol;
    const Object *object;
    Wanted *name;
} Mention;

typedef VEC(Mention) Mentions;

typedef struct {
    const Auditor *auditor;
    Binaries libraries;
    Map names;
    Mentions *uses; // by library
    Steps steps;
    size_t outside; // how many names no library defines
} Set;

static const char *label_of(Arena *arena, const Object *object)
{
    const char *file = path_base(object->path);
    return object->member ? text_format(arena, "%s(%s)", file, object->member) : file;
}

static bool is_needed(const Symbol *symbol)
{
    return !(symbol->flags & (SYMBOL_DEFINED | SYMBOL_SYNTHETIC)) &&
           symbol->binding != BINDING_WEAK;
}

// Far fewer names are used than defined, so the table holds only those, and stays in the cache.
static void index_uses(Set *set)
{
    Arena *arena = set->auditor->arena;
    for (size_t i = 0; i < set->libraries.count; i++) {
        if (set->libraries.items[i]->image)
            continue;
        EACH_REF (object, set->libraries.items[i]->objects) {
            EACH_REF (symbol, object->symbols) {
                if (!is_needed(symbol))
                    continue;
                void **slot = map_slot(arena, &set->names, symbol->name);
                *slot = *slot ? *slot : NEW(arena, Wanted);
                vec_push(arena, &set->uses[i], (Mention){symbol, object, *slot});
            }
        }
    }
}

static void define(Arena *arena, Wanted *name, Site site)
{
    Site *latest = name->sites;
    if (!latest || latest->library != site.library) {
        site.next = latest;
        *(name->sites = NEW(arena, Site)) = site;
    } else if (site.is_exported != (site.object->format == FORMAT_ELF)) {
        // Of several copies, one that is hidden hides an ELF symbol; elsewhere one export will do.
        site.next = latest->next;
        *latest = site;
    }
}

static void index_definitions(Set *set)
{
    for (size_t i = 0; i < set->libraries.count; i++) {
        EACH_REF (object, set->libraries.items[i]->objects) {
            EACH_REF (symbol, object->symbols) {
                bool defines =
                    (symbol->flags & (SYMBOL_DEFINED | SYMBOL_OLD_VERSION)) == SYMBOL_DEFINED;
                Wanted *name = defines ? map_get(&set->names, symbol->name) : NULL;
                if (name)
                    define(
                        set->auditor->arena, name,
                        (Site){symbol, object, i, .is_exported = symbol->flags & SYMBOL_EXPORTED});
            }
        }
    }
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
    Finding *finding =
        findings_add(set->auditor->findings, CODE_MISSING_EXPORT, site->symbol->name, to);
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
static size_t resolve_library(Set *set, size_t user)
{
    Arena *arena = set->auditor->arena, scratch = {0};
    size_t *step_to = NEW_ARRAY(&scratch, size_t, set->libraries.count), outside = 0; // from 1
    EACH (use, set->uses[user]) {
        bool is_sole = false, is_new = use.name->last_user != user + 1;
        const Site *site = choose(use.name->sites, user, &is_sole);
        set->outside += !site && !use.name->last_user;
        outside += !site && is_new;
        use.name->last_user = user + 1;
        if (!site || site->library == user)
            continue;
        if (!site->is_exported || use.symbol->flags & SYMBOL_INTERNAL)
            report_hidden(set, user, use.object, site);
        if (!is_sole || !is_new)
            continue;
        if (!step_to[site->library]) {
            vec_push(arena, &set->steps, (Step){.from = user, .to = site->library});
            step_to[site->library] = set->steps.count;
        }
        vec_push(arena, &set->steps.items[step_to[site->library] - 1].symbols, use.symbol->name);
    }
    arena_free(&scratch);
    return outside;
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
    set.uses = NEW_ARRAY(auditor->arena, Mentions, set.libraries.count);
    index_uses(&set);
    index_definitions(&set);
    size_t archives = 0, members = 0;
    for (size_t i = 0; i < set.libraries.count; i++) {
        const Binary *library = set.libraries.items[i];
        if (library->image)
            continue;
        measure(auditor, library, resolve_library(&set, i));
        archives++;
        members += library->objects.count;
    }
    audit_cycles(auditor, set.libraries, set.steps);
    buffer_printf(auditor->summary,
                  "%zu archive%s: %zu member%s, using %zu symbol%s defined outside the set\n",
                  archives, text_plural(archives), members, text_plural(members), set.outside,
                  text_plural(set.outside));
}
