#include "abi/compare.h"

#include <inttypes.h>

typedef struct {
    const Abi *old, *now;
    Findings *findings;
    Map first_by_name; // -> Export, in `now`
    Map file_of;       // a baseline's library -> the member of `now` that has its file's name
    AbiDrift drift;
} Comparison;

// A baseline names a library as its project does, and a file with `lib` in front.
static bool same_library(const char *a, const char *b)
{
    return text_equal(a, b) || text_equal(text_after(a, "lib"), b) ||
           text_equal(a, text_after(b, "lib"));
}

static bool reaches(const AbiLibrary *member, const char *library)
{
    return text_equal(member->name, library) || strings_contain(member->loads, library);
}

static const AbiLibrary *home_of(const Abi *now, const Export *export)
{
    return abi_member(now, export->library, export->release);
}

// What a program that was linked against `library` loads now, or NULL.
static const AbiLibrary *find_loaded(const Comparison *comparison, const char *library,
                                     const char *release)
{
    const Abi *now = comparison->now;
    const char *file = map_get(&comparison->file_of, library);
    if (file)
        return abi_member(now, file, release);
    Arena scratch = {0};
    Strings names = STRINGS(library, text_concat(&scratch, "lib", library));
    const AbiLibrary *member = NULL;
    EACH (name, names) {
        const char *alias = map_get(&now->aliases, name);
        member = member ? member : abi_member(now, name, release);
        member = member || !alias ? member : abi_member(now, alias, release);
    }
    arena_free(&scratch);
    return member;
}

// Why a program that links `library` would not find the export where it is now; NULL if it would.
static const char *obstacle_from(const Comparison *comparison, const char *library,
                                 const Export *old, const Export *successor)
{
    const Abi *now = comparison->now;
    Arena *arena = comparison->findings->arena;
    const AbiLibrary *home = find_loaded(comparison, library, old->release);
    if (!home) {
        bool would_show = now->is_family && now->names_files == comparison->old->names_files;
        return would_show ? text_format(arena, "and %s is gone", library) : NULL;
    }
    if (text_equal(home->name, successor->library))
        return NULL;
    if (!reaches(home, successor->library) ||
        (home->forwards && !map_get(home->forwards, old->name)))
        return text_format(arena, "where a program that links only %s will not find it", library);
    if (old->version && home->versions.count && !strings_contain(home->versions, old->version))
        return text_format(arena, "and %s no longer defines version %s", library, old->version);
    return NULL;
}

// Programs know the parts of a split library by its umbrella, so files may move between them.
static const char *find_obstacle(const Comparison *comparison, const Export *old,
                                 const Export *successor)
{
    bool is_found = same_library(old->library, successor->library) ||
                    vec_any(comparison->old->members, member,
                            member.is_umbrella && strings_contain(member.loads, old->library) &&
                                !obstacle_from(comparison, member.name, old, successor));
    return is_found ? NULL : obstacle_from(comparison, old->library, old, successor);
}

static bool can_stand_in(const Abi *now, const Export *old, const Export *candidate)
{
    // A program loads one release of a library, whatever others lie beside it.
    const AbiLibrary *owner = abi_member(now, candidate->library, old->release);
    if (owner && !text_equal(owner->release, candidate->release))
        return false;
    // One that asks for no version gets the default, or the library's oldest.
    if (!old->version && candidate->is_retired && owner && owner->versions.count &&
        !text_equal(owner->versions.items[0], candidate->version))
        return false;
    if (text_equal(old->library, candidate->library))
        return true;
    // A module's entry points count only for itself: every plugin has the same ones.
    const AbiLibrary *home = home_of(now, old);
    if (home && home->is_module)
        return reaches(home, candidate->library);
    return !owner || !owner->is_module;
}

// Of the exports that could serve, the one with the same version, then in the same library, then in
// reach.
static const Export *find_successor(const Comparison *comparison, const Export *old)
{
    const Abi *now = comparison->now;
    const Export *end = now->exports.items + now->exports.count, *best = NULL;
    const Export *export = map_get(&comparison->first_by_name, old->name);
    int best_rank = -1;
    for (; export && export < end && text_equal(export->name, old->name); export ++) {
        int rank = 4 * text_equal(export->version, old->version) +
                   2 * text_equal(export->library, old->library) +
                   !find_obstacle(comparison, old, export);
        if (rank > best_rank && can_stand_in(now, old, export)) {
            best = export;
            best_rank = rank;
        }
    }
    return best;
}

// NULL if a variant of the same constructor has been reported.
static Finding *add_finding(Comparison *comparison, Code code, const Export *old)
{
    Finding *finding = findings_add(comparison->findings, code, old->name, old->library);
    return finding->message ? NULL : finding;
}

static void report_removed(Comparison *comparison, const Export *old)
{
    Finding *finding = add_finding(comparison, CODE_REMOVED_EXPORT, old);
    if (!finding)
        return;
    Arena *arena = comparison->findings->arena;
    const Withheld *withheld = map_get(&comparison->now->withheld, old->name);
    bool would_show = comparison->now->members.count != 0;
    EACH_REF (member, comparison->now->members)
        would_show = would_show && (member->shows_withheld || member->is_outside);

    const char *fate = withheld ? ": it is now hidden" : would_show ? ": it was deleted" : "";
    finding->message =
        text_format(arena, "%s no longer exports %s%s", old->library, finding->name, fate);
    finding->help = "restore it, since programs that use it will not load";
    if (withheld) {
        finding->defined_in = withheld->source;
        finding->help = withheld->repair;
        if (!text_equal(withheld->library, old->library))
            finding_note(comparison->findings, finding, "it is now in %s", withheld->library);
    } else if (!would_show) {
        finding_note(comparison->findings, finding,
                     "the new files do not show whether it is still defined");
    }
}

static void report_version(Comparison *comparison, const Export *old, const Export *successor)
{
    Finding *finding = add_finding(comparison, CODE_REMOVED_EXPORT, old);
    if (!finding)
        return;
    Arena *arena = comparison->findings->arena;
    finding->defined_in = successor->source;
    finding->message = text_format(arena, "%s no longer exports %s at version %s", old->library,
                                   finding->name, old->version);
    if (successor->version)
        finding_note(comparison->findings, finding, "it now has version %s", successor->version);
    finding->help = text_format(arena, "keep it under %s in the version script", old->version);
}

static const char *describe(Arena *arena, const Export *export)
{
    if (export->kind == SYMBOL_FUNCTION)
        return "a function";
    const char *what = export->kind == SYMBOL_THREAD_DATA ? "thread-local data" : "data";
    if (!export->size)
        return what;
    return text_format(arena, "%" PRIu64 " byte%s of %s", export->size, text_plural(export->size),
                       what);
}

static void check_shape(Comparison *comparison, const Export *old, const Export *successor)
{
    bool resized = old->size && successor->size && old->size != successor->size;
    bool recast = old->kind && successor->kind && old->kind != successor->kind;
    Finding *finding = resized || recast ? add_finding(comparison, CODE_CHANGED_EXPORT, old) : NULL;
    if (!finding)
        return;
    Arena *arena = comparison->findings->arena;
    finding->defined_in = successor->source;
    finding->message = text_format(arena, "%s, in %s, was %s and is now %s", finding->name,
                                   old->library, describe(arena, old), describe(arena, successor));
    finding->help = "restore it, and give the new one a new name: programs have the old built in";
}

static void check_access(Comparison *comparison, const Export *old, const Export *successor)
{
    bool is_written = old->access == ACCESS_CONST && successor->access > ACCESS_CONST;
    bool is_now_symbolic = old->access == ACCESS_SHARED && successor->access == ACCESS_SYMBOLIC;
    if (!(is_written || is_now_symbolic) || successor->is_idle || !abi_has_access(successor))
        return;
    Finding *finding = add_finding(comparison, CODE_CHANGED_EXPORT, old);
    if (!finding)
        return;
    finding->defined_in = successor->source;
    finding->message = text_format(comparison->findings->arena,
                                   is_written ? "%s, in %s, was constant and is now writable, but "
                                                "programs hold it in read-only memory"
                                              : "%s, in %s, is now bound within the library, which "
                                                "will not see a program's copy of it",
                                   finding->name, old->library);
    finding->help = is_written ? "make it const again, with an initialiser that needs no code"
                               : "give it default visibility, and link with -Bsymbolic-functions "
                                 "in place of -Bsymbolic or a dynamic list";
}

// An export that is missing may yet be in what was not read.
static bool is_in_doubt(const Abi *now, const Export *old)
{
    const AbiLibrary *home = home_of(now, old);
    return vec_any(now->members, member, member.not_read && (!home || reaches(home, member.name)));
}

static void check_move(Comparison *comparison, const Export *old, const Export *successor)
{
    const char *obstacle =
        is_in_doubt(comparison->now, old) ? NULL : find_obstacle(comparison, old, successor);
    comparison->drift.moved += !obstacle;
    Finding *finding = obstacle ? add_finding(comparison, CODE_REMOVED_EXPORT, old) : NULL;
    if (!finding)
        return;
    Arena *arena = comparison->findings->arena;
    finding->defined_in = successor->source;
    finding->message = text_format(arena, "%s moved from %s to %s, %s", finding->name, old->library,
                                   successor->library, obstacle);
    finding->help = text_format(arena,
                                "move it back, or have %s load %s: on ELF by keeping it as a "
                                "dependency, and elsewhere by forwarding or re-exporting",
                                old->library, successor->library);
}

static void compare_export(Comparison *comparison, const Export *old)
{
    const Export *successor = find_successor(comparison, old);
    bool serves = successor && (!old->version || text_equal(old->version, successor->version));
    if (serves) {
        check_shape(comparison, old, successor);
        check_access(comparison, old, successor);
        if (!old->is_copy && !same_library(old->library, successor->library))
            check_move(comparison, old, successor);
    } else if (!old->is_copy && !is_in_doubt(comparison->now, old)) {
        if (successor)
            report_version(comparison, old, successor);
        else
            report_removed(comparison, old);
    }
}

// The name that has taken the place of `old`, or NULL.
static const char *find_new_name(const Comparison *comparison, const char *library)
{
    const Abi *old = comparison->old, *now = comparison->now;
    bool are_two_files = old->names_files && now->names_files && !old->is_family && !now->is_family;
    const char *file = NULL;
    EACH (name, now->loaded_names)
        if (are_two_files || same_library(name.library, library))
            file = name.file;
    return file;
}

static void compare_loaded_name(Comparison *comparison, LoadedName old)
{
    const Abi *now = comparison->now;
    Findings *findings = comparison->findings;
    const AbiLibrary *home = find_loaded(comparison, old.library, NULL);
    const char *opened = map_get(&now->loadable, old.file);
    const AbiLibrary *member = opened ? abi_member(now, opened, NULL) : NULL;
    if (opened && (!home || !member || reaches(member, home->name)))
        return;
    const char *file = find_new_name(comparison, home ? home->name : old.library);
    // One file says nothing of other libraries. Of one that is gone, its exports may have told.
    if (!file &&
        (!now->is_family || vec_any(findings->list, told, text_equal(told->image, old.library))))
        return;
    Finding *finding = findings_add(findings, CODE_REMOVED_EXPORT, "", old.library);
    const char *fate = !file ? "gone" : home && home->is_module ? "now the module " : "now ";
    finding->message =
        text_format(findings->arena, "%s is %s%s, so programs that load %s will not find it",
                    old.library, fate, file ? file : "", old.file);
    finding->help = comparison->old->names_files
                        ? "restore its name, or keep the old file beside it"
                        : "restore its name, or run `cleave abi update` if the break is meant";
}

// Whether a program that was linked against one of the old libraries loads this one.
static bool is_loaded_by_old_programs(const Comparison *comparison, const char *library)
{
    const Abi *old = comparison->old, *now = comparison->now;
    if (now->names_files && !now->is_family && old->names_files)
        return true;
    EACH (name, old->loaded_names) {
        const AbiLibrary *home = find_loaded(comparison, name.library, NULL);
        if (home ? !home->is_module && reaches(home, library) : same_library(name.library, library))
            return true;
    }
    return false;
}

// A name that was an export is reported as one that has gone.
static void check_demands(Comparison *comparison, const Map *old_exports)
{
    Findings *findings = comparison->findings;
    Map known = {0};
    EACH (demand, comparison->old->demands)
        map_add(findings->arena, &known, demand.name);
    EACH (demand, comparison->now->demands) {
        if (map_get(&known, demand.name) || map_get(old_exports, demand.name) ||
            !is_loaded_by_old_programs(comparison, demand.library))
            continue;
        if (demand.doubt) {
            findings_skip(findings, code_table[CODE_CHANGED_EXPORT].name,
                          "the new imports of %s were not judged: %s", demand.library,
                          demand.doubt);
            continue;
        }
        Finding *finding = findings_add(findings, CODE_CHANGED_EXPORT, demand.name, demand.library);
        finding->message =
            text_format(findings->arena, "%s now needs %s, which nothing that it loads defines",
                        demand.library, finding->name);
        finding->help = "link what defines it, or make the reference weak: old programs did not "
                        "have to supply it";
    }
}

static bool is_outside(const Abi *now, const Export *export)
{
    const AbiLibrary *owner = home_of(now, export);
    return owner && owner->is_outside;
}

AbiDrift abi_compare(const Abi *old, const Abi *now, Findings *findings)
{
    Arena *arena = findings->arena;
    Comparison comparison = {old, now, .findings = findings};
    Map old_names = {0};
    EACH_REF (export, old->exports) {
        map_add(arena, &old_names, export->name);
        findings_expect(findings, export->name);
    }
    EACH_REF (export, now->exports) {
        void **first = map_slot(arena, &comparison.first_by_name, export->name);
        if (*first)
            continue;
        *first = export;
        if (!export->is_copy && !map_get(&old_names, export->name))
            comparison.drift.added += !is_outside(now, export);
    }
    EACH (name, old->loaded_names)
        if (now->names_files && !old->names_files)
            map_put(arena, &comparison.file_of, name.library, map_get(&now->loadable, name.file));
    EACH_REF (export, old->exports)
        if (!abi_ignores(export->name))
            compare_export(&comparison, export);
    EACH (name, old->loaded_names)
        compare_loaded_name(&comparison, name);
    if (old->has_traits)
        check_demands(&comparison, &old_names);

    const Abi *sides[] = {old, now};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        EACH_REF (member, sides[i]->members)
            if (member->not_read)
                findings_skip(findings, code_table[CODE_REMOVED_EXPORT].name, "%s",
                              member->not_read);
    return comparison.drift;
}
