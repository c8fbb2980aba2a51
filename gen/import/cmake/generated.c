#include "import/cmake/generated.h"

#include "base/file.h"
#include "base/path.h"

CmakeTarget *generated_target(Generated *generated, const char *folder)
{
    Arena *arena = generated->arena;
    CmakeTarget *target = map_get(&generated->targets_by_path, folder);
    if (target || !text_ends(folder, ".dir"))
        return target;
    const char *base = path_base(folder);
    target = NEW(arena, CmakeTarget);
    *target = (CmakeTarget){.name = text_slice(arena, base, strlen(base) - strlen(".dir")),
                            .folder = folder,
                            .build_dir = path_folder(arena, path_folder(arena, folder))};
    map_put(arena, &generated->targets_by_path, folder, target);
    vec_push(arena, &generated->targets, target);
    return target;
}

// A configuration that is dropped leaves its files behind, and the cache need not have the list.
static Strings list_configurations(Arena *arena, const BuildTree *tree)
{
    const char *path = path_join(arena, tree->folder, "CMakeFiles/common.ninja");
    const char *text = tree->has_configurations ? file_read(arena, path, NULL, NULL) : NULL;
    const char *line = text ? strstr(text, "\n# Configurations: ") : NULL;
    Strings names =
        text_split(arena, line ? text_until(arena, strchr(line, ':') + 1, "\r\n") : "", ", ");
    if (!names.count)
        vec_push(arena, &names, NULL);
    return names;
}

static int64_t later(int64_t time, const char *path)
{
    int64_t modified = path ? file_stamp(path).modified : 0;
    return modified > time ? modified : time;
}

// Objects count, so this works even when nothing has linked.
static int64_t last_built(const Generated *generated)
{
    int64_t latest = 0;
    EACH (target, generated->targets) {
        latest = later(latest, target->file);
        EACH (compile, target->compiles)
            latest = later(latest, compile.object);
    }
    return latest;
}

static int compare_names(const void *first, const void *second)
{
    return strcmp((*(CmakeTarget *const *)first)->name, (*(CmakeTarget *const *)second)->name);
}

static bool read_as_it_is(Arena *arena, const BuildTree *tree, Generated *generated, Diags *diags)
{
    Strings configurations = list_configurations(arena, tree);
    int64_t latest = INT64_MIN;
    EACH (configuration, configurations) {
        Generated candidate = {arena, tree, .configuration = configuration};
        if (!(tree->uses_ninja ? generated_read_ninja : generated_read_makefiles)(&candidate,
                                                                                  diags))
            return false;
        int64_t built = configurations.count > 1 ? last_built(&candidate) : 0;
        if (built > latest) {
            latest = built;
            *generated = candidate;
        }
    }
    vec_sort(&generated->targets, compare_names);
    return true;
}

// CMake saves its cache after it has generated, and then notes that it has.
static bool is_old(const Generated *generated)
{
    const BuildTree *tree = generated->tree;
    int64_t saved = later(generated->written,
                          path_join(generated->arena, tree->home, "CMakeFiles/cmake.check_cache"));
    return !tree_verify_globs(generated->arena, tree) ||
           vec_any(generated->inputs, input,
                   file_stamp(input).modified >
                       (text_ends(input, "/CMakeCache.txt") ? saved : generated->written));
}

bool generated_read(Arena *arena, const BuildTree *tree, Generated *generated, Diags *diags)
{
    if (!read_as_it_is(arena, tree, generated, diags)) {
        diag_help(diags, "configure the build again");
        return false;
    }
    return !is_old(generated) ||
           (tree_reconfigure(arena, tree, diags) && read_as_it_is(arena, tree, generated, diags));
}
