#include "cli/given_plan.h"

#include "base/path.h"
#include "import/cmake/origins.h"
#include "import/files.h"
#include "manifest/lua/plan_file.h"
#include "plan/request.h"

static void add_with_parents(Arena *arena, const char *folder, Strings *roots)
{
    for (; !strings_contain(*roots, folder); folder = path_folder(arena, folder))
        vec_push(arena, roots, folder);
}

// A plan's paths start from the top of the project that it was written for. That may be above the
// top CMakeLists.txt, or the project may now be a subfolder of another. So this lists every
// member's source as seen from each folder that it could be, the likeliest first.
static Strings source_paths(Arena *arena, const char *file, const SourceOrigins *origins,
                            Members members)
{
    Strings roots = {0}, sources = {0}, paths = {0};
    add_with_parents(arena, origins->source_dir, &roots);
    add_with_parents(arena, path_folder(arena, path_join(arena, origins->source_dir, file)),
                     &roots);
    bool is_apart = !path_below(origins->build_dir, origins->source_dir);
    EACH_REF (member, members) {
        const char *source = member->object->member ? member->match_path
                                                    : origins_find(arena, origins, member->file);
        vec_push(arena, &sources, is_apart ? path_shorten(origins->build_dir, source) : source);
    }
    EACH (root, roots)
        EACH (source, sources)
            vec_push(arena, &paths,
                     path_is_absolute(source) ? path_relative(arena, root, source) : source);
    return paths;
}

static Strings object_paths(Arena *arena, const PlanRequest *request)
{
    Strings paths = request_paths(arena, request);
    if (vec_any(paths, path, files_lasting_name(arena, path) != path))
        EACH_REF (member, request->members)
            vec_push(arena, &paths, files_lasting_name(arena, member->match_path));
    return paths;
}

// Each member has been tried under several paths. Returns the choices for the first kind of path
// under which the most parts match something.
static const PlanChoice *best_choices(Arena *arena, const PlanFile *plan, size_t path_count,
                                      size_t member_count)
{
    size_t best = 0, most = 0;
    for (size_t start = 0; start < path_count; start += member_count) {
        Map matched = {0};
        size_t count = 0;
        for (size_t i = start; i < start + member_count; i++)
            if (plan->choices[i].part && !plan->choices[i].is_rest)
                count += map_add(arena, &matched, plan->choices[i].part);
        if (count > most) {
            most = count;
            best = start;
        }
    }
    return plan->choices + best;
}

// What a pattern matches is pinned. What is left to `rest` may follow a member that it is bound to.
bool given_plan_follow(Arena *arena, const char *file, const char *cmake_build,
                       PlanRequest *request, bool *stands_alone, Diags *diags)
{
    SourceOrigins origins;
    if (cmake_build && !origins_open(arena, cmake_build, &origins, diags))
        return false;
    Strings paths = cmake_build ? source_paths(arena, file, &origins, request->members)
                                : object_paths(arena, request);
    PlanFile plan;
    if (!plan_file_read(arena, file, paths, &plan, diags))
        return false;
    const PlanChoice *choice = best_choices(arena, &plan, paths.count, request->members.count);
    EACH_REF (member, request->members) {
        member->home = choice->part;
        if (!member->pin && !choice->is_rest)
            member->pin = member->home;
        choice++;
    }
    EACH (name, plan.parts) {
        vec_push(arena, &request->homes, (Home){name, request->limits});
        if (vec_any(request->members, member,
                    text_equal(member.home, name) || text_equal(member.pin, name)))
            continue;
        diag_warning(diags, IN_FILE(file), "the part '%s' matches nothing, so it is not built",
                     name);
        diag_help(diags, "the patterns see paths such as '%s'", paths.items[0]);
    }
    vec_append(arena, &request->lazy, plan.lazy);
    request->is_given = true;
    *stands_alone = plan.stands_alone;
    return true;
}
