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
} Catch;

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

static void count_catch(Arena *arena, Catch *catch, const PlanPart *part, uint32_t member,
                        const char *path)
{
    vec_push(arena, &catch->members, member);
    catch->has_wildcards |= glob_has_wildcard(path);
    catch->latest_count = catch->latest == part ? catch->latest_count + 1 : 1;
    catch->latest = part;
    if (catch->latest_count > catch->count) {
        catch->count = catch->latest_count;
        catch->part = part;
    }
}

// The widest glob that is exact; else the folder's or archive's, if it nearly is; else NULL.
static const char *choose_glob(const Map *catches, Strings globs, const PlanPart *part)
{
    const char *nearly = NULL;
    EACH (glob, globs) {
        const Catch *catch = map_get(catches, glob);
        size_t strays = catch->members.count - catch->count;
        bool is_deep = text_ends(glob, "/**"), is_archive = text_ends(glob, "(*)");
        // A lone file's folder says what it is for; its extension does not.
        if (!strays && (catch->count > 1 || is_deep || is_archive))
            return nearly ? nearly : glob;
        if (!nearly && !is_deep && catch->part == part && !catch->has_wildcards &&
            catch->count >= 2 * strays + WORTH_EXCEPTING)
            nearly = glob;
    }
    return nearly;
}

PartPatterns *patterns_choose(Arena *arena, const PlanRequest *request, const Plan *plan)
{
    const Member *members = request->members.items;
    Map catches = {0};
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
                count_catch(arena, MAP_VALUE(arena, &catches, glob, Catch), part, member, path);
        }
    }

    EACH_REF (part, plan->parts) {
        PartPatterns *patterns = &all[part - plan->parts.items];
        EACH (member, part->members) {
            const char *glob =
                patterns->is_literal ? NULL : choose_glob(&catches, globs[member], part);
            vec_push(arena, &patterns->match, glob ? glob : members[member].match_path);
            Catch *catch = glob ? map_get(&catches, glob) : NULL;
            if (!catch || catch->is_used)
                continue;
            catch->is_used = true;
            EACH (other, catch->members)
                if (part_of[other] != part)
                    vec_push(arena, &patterns->except, members[other].match_path);
        }
        strings_sort_unique(&patterns->match);
        strings_sort_unique(&patterns->except);
    }
    return all;
}
