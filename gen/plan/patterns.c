#include "plan/patterns.h"

#include "base/glob.h"
#include "base/path.h"

// A glob with exceptions is harder to read than a list, until it saves this many lines.
enum { WORTH_EXCEPTING = 8 };

// The members that one glob matches, part by part.
typedef struct {
    Numbers members;
    const PlanPart *part; // the one that has the most of them
    size_t count;         // how many it has
    const PlanPart *latest;
    size_t latest_count;
    bool has_wildcards; // in a member's path
    bool is_used;
} Matches;

// The globs that match `path`, widest first: for "a/b/c.cu", a/**, a/b/**, a/b/* and a/b/*.cu.
static Strings candidates(Arena *arena, const char *path)
{
    Strings globs = {0};
    const char *base = path_base(path), *open = strchr(base, '(');
    for (const char *slash = path + 1; slash < base; slash++)
        if (*slash == '/')
            vec_push(arena, &globs, text_format(arena, "%.*s/**", (int)(slash - path), path));
    int folder = (int)(base - path);
    if (folder)
        vec_push(arena, &globs, text_format(arena, "%.*s*", folder, path));
    if (open && text_ends(base, ")"))
        vec_push(arena, &globs, text_format(arena, "%.*s(*)", (int)(open - path), path));
    else if (*path_extension(base))
        vec_push(arena, &globs, text_format(arena, "%.*s*%s", folder, path, path_extension(base)));
    return globs;
}

static void count_match(Arena *arena, Matches *matches, const PlanPart *part, uint32_t member,
                        const char *path)
{
    vec_push(arena, &matches->members, member);
    matches->has_wildcards |= glob_has_wildcard(path);
    matches->latest_count = matches->latest == part ? matches->latest_count + 1 : 1;
    matches->latest = part;
    if (matches->latest_count > matches->count) {
        matches->count = matches->latest_count;
        matches->part = part;
    }
}

// The widest glob that is exact; else the folder's or archive's, if it nearly is; else NULL.
static const char *choose_glob(const Map *by_glob, Strings globs, const PlanPart *part)
{
    const char *nearly = NULL;
    EACH (glob, globs) {
        const Matches *matches = map_get(by_glob, glob);
        size_t strays = matches->members.count - matches->count;
        bool is_deep = text_ends(glob, "/**"), is_archive = text_ends(glob, "(*)");
        // A lone file's folder says what it is for; its extension does not.
        if (!strays && (matches->count > 1 || is_deep || is_archive))
            return nearly ? nearly : glob;
        if (!nearly && !is_deep && matches->part == part && !matches->has_wildcards &&
            matches->count >= 2 * strays + WORTH_EXCEPTING)
            nearly = glob;
    }
    return nearly;
}

PartPatterns *patterns_choose(Arena *arena, const PlanRequest *request, const Plan *plan)
{
    const Member *members = request->members.items;
    Map by_glob = {0};
    Strings *globs = NEW_ARRAY(arena, Strings, request->members.count);
    const PlanPart **part_of = NEW_ARRAY(arena, const PlanPart *, request->members.count);
    PartPatterns *all = NEW_ARRAY(arena, PartPatterns, plan->parts.count);
    EACH_REF (part, plan->parts) {
        EACH (member, part->members) {
            const char *path = members[member].match_path;
            part_of[member] = part;
            all[part - plan->parts.items].is_literal |= glob_has_wildcard(path);
            globs[member] = candidates(arena, path);
            EACH (glob, globs[member])
                count_match(arena, MAP_VALUE(arena, &by_glob, glob, Matches), part, member, path);
        }
    }

    EACH_REF (part, plan->parts) {
        PartPatterns *patterns = &all[part - plan->parts.items];
        EACH (member, part->members) {
            const char *glob =
                patterns->is_literal ? NULL : choose_glob(&by_glob, globs[member], part);
            vec_push(arena, &patterns->match, glob ? glob : members[member].match_path);
            Matches *matches = glob ? map_get(&by_glob, glob) : NULL;
            if (!matches || matches->is_used)
                continue;
            matches->is_used = true;
            EACH (other, matches->members)
                if (part_of[other] != part)
                    vec_push(arena, &patterns->except, members[other].match_path);
        }
        strings_sort_unique(&patterns->match);
        strings_sort_unique(&patterns->except);
    }
    return all;
}
