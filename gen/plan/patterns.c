#include "plan/patterns.h"

#include "base/glob.h"
#include "base/path.h"

// The members that one glob matches.
typedef struct {
    const PlanPart *part; // NULL if they are in several
    size_t count;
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

static const char *widest_exact(const Map *catches, Strings globs, const char *path)
{
    EACH (glob, globs) {
        const Catch *catch = map_get(catches, glob);
        // A lone file's folder says what it is for; its extension does not.
        if (catch->part && (catch->count > 1 || text_ends(glob, "/**") || text_ends(glob, "(*)")))
            return glob;
    }
    return path;
}

PartPatterns *patterns_choose(Arena *arena, const PlanRequest *request, const Plan *plan)
{
    Map catches = {0};
    Strings *globs = NEW_ARRAY(arena, Strings, request->members.count);
    EACH_REF (part, plan->parts) {
        EACH (member, part->members) {
            globs[member] = candidates(arena, request->members.items[member].match_path);
            EACH (glob, globs[member]) {
                Catch **catch = (Catch **)map_slot(arena, &catches, glob);
                if (!*catch)
                    *catch = NEW(arena, Catch);
                (*catch)->part = !(*catch)->count++ || (*catch)->part == part ? part : NULL;
            }
        }
    }

    PartPatterns *all = NEW_ARRAY(arena, PartPatterns, plan->parts.count), *patterns = all;
    EACH_REF (part, plan->parts) {
        EACH (member, part->members)
            patterns->is_literal |= glob_has_wildcard(request->members.items[member].match_path);
        EACH (member, part->members) {
            const char *path = request->members.items[member].match_path;
            vec_push(arena, &patterns->match,
                     patterns->is_literal ? path : widest_exact(&catches, globs[member], path));
        }
        strings_sort_unique(&patterns->match);
        patterns++;
    }
    return all;
}
