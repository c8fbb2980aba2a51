#include "abi/compare.h"

#include <inttypes.h>

#include "obj/demangle.h"

typedef struct {
    const Abi *now;
    Findings *findings;
    Diags *diags;
    Map first_by_name; // -> Export, in `now`
    Map warned;        // a set of pairs of libraries
    AbiDrift drift;
} Comparison;

static bool reaches(const Member *member, const char *library)
{
    return text_equal(member->name, library) || strings_contain(member->loads, library);
}

static const Member *home_of(const Abi *now, const Export *export)
{
    return abi_member(now, export->library, export->release);
}

static bool can_stand_in(const Abi *now, const Export *old, const Export *candidate)
{
    // A program loads one release of a library, whatever others lie beside it.
    const Member *owner = abi_member(now, candidate->library, old->release);
    if (owner && !text_equal(owner->release, candidate->release))
        return false;
    if (text_equal(old->library, candidate->library))
        return true;
    // A module's entry points count only for itself: every plugin has the same ones.
    const Member *home = home_of(now, old);
    if (home && home->is_module)
        return reaches(home, candidate->library);
    return !owner || !owner->is_module;
}

// Of the exports that could serve, the one with the same version, then in the same library.
static const Export *find_heir(const Comparison *comparison, const Export *old)
{
    const Abi *now = comparison->now;
    const Export *end = now->exports.items + now->exports.count, *best = NULL;
    const Export *export = map_get(&comparison->first_by_name, old->name);
    int best_rank = -1;
    for (; export && export < end && text_equal(export->name, old->name); export ++) {
        int rank = 2 * text_equal(export->version, old->version) +
                   text_equal(export->library, old->library);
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

static void report_version(Comparison *comparison, const Export *old, const Export *heir)
{
    Finding *finding = add_finding(comparison, CODE_REMOVED_EXPORT, old);
    if (!finding)
        return;
    Arena *arena = comparison->findings->arena;
    finding->defined_in = heir->source;
    finding->message = text_format(arena, "%s no longer exports %s at version %s", old->library,
                                   finding->name, old->version);
    if (heir->version)
        finding_note(comparison->findings, finding, "it now has version %s", heir->version);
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

static void check_shape(Comparison *comparison, const Export *old, const Export *heir)
{
    bool resized = old->size && heir->size && old->size != heir->size;
    bool recast = old->kind && heir->kind && old->kind != heir->kind;
    Finding *finding = resized || recast ? add_finding(comparison, CODE_CHANGED_EXPORT, old) : NULL;
    if (!finding)
        return;
    Arena *arena = comparison->findings->arena;
    finding->defined_in = heir->source;
    finding->message = text_format(arena, "%s, in %s, was %s and is now %s", finding->name,
                                   old->library, describe(arena, old), describe(arena, heir));
    finding->help = "restore it, and give the new one a new name: programs have the old built in";
}

static void check_move(Comparison *comparison, const Export *old, const Export *heir)
{
    Arena *arena = comparison->findings->arena;
    comparison->drift.moved++;
    const Member *home = home_of(comparison->now, old);
    if (!home || reaches(home, heir->library) ||
        !map_add(arena, &comparison->warned,
                 text_format(arena, "%s %s", home->name, heir->library)))
        return;
    diag_warning(comparison->diags, NOWHERE,
                 "%s moved from %s to %s, which %s does not bring along",
                 demangle(arena, old->name), home->name, heir->library, home->name);
    diag_note(comparison->diags, "a program that links only %s will not find it", home->name);
}

// An export that is missing may yet be in what was not read.
static bool is_in_doubt(const Abi *now, const Export *old)
{
    const Member *home = home_of(now, old);
    return vec_any(now->members, member, member.not_read && (!home || reaches(home, member.name)));
}

// A baseline names a library as its project does, and a file with `lib` in front.
static bool same_library(const char *a, const char *b)
{
    return text_equal(a, b) || text_equal(text_after(a, "lib"), b) ||
           text_equal(a, text_after(b, "lib"));
}

static void compare_export(Comparison *comparison, const Export *old)
{
    const Export *heir = find_heir(comparison, old);
    bool serves = heir && (!old->version || text_equal(old->version, heir->version));
    if (serves) {
        check_shape(comparison, old, heir);
        if (!old->is_copy && !same_library(old->library, heir->library))
            check_move(comparison, old, heir);
    } else if (!old->is_copy && !is_in_doubt(comparison->now, old)) {
        if (heir)
            report_version(comparison, old, heir);
        else
            report_removed(comparison, old);
    }
}

static bool is_outside(const Abi *now, const Export *export)
{
    const Member *owner = home_of(now, export);
    return owner && owner->is_outside;
}

AbiDrift abi_compare(const Abi *old, const Abi *now, Findings *findings, Diags *diags)
{
    Arena *arena = findings->arena;
    Comparison comparison = {.now = now, .findings = findings, .diags = diags};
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
    EACH_REF (export, old->exports)
        compare_export(&comparison, export);

    const Abi *sides[] = {old, now};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        EACH_REF (member, sides[i]->members)
            if (member->not_read)
                findings_skip(findings, code_table[CODE_REMOVED_EXPORT].name, "%s",
                              member->not_read);
    return comparison.drift;
}
