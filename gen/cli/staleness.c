#include "cli/staleness.h"

#include "base/file.h"
#include "base/path.h"
#include "import/ninja.h"
#include "manifest/layout.h"
#include "model/include_path.h"

// What a compiler did for one object. All paths are absolute.
typedef struct {
    const Model *model;
    Strings folders; // that it searched, before the system's
    Strings read;
} Compilation;

// Whether an #include that leads from `folder` to `arrival` would have led to `used`, by way of a
// folder that is searched at position `later` or after.
static bool comes_first(const Compilation *compilation, const char *folder, size_t later,
                        const char *arrival, const char *used)
{
    const char *spelling = path_below(folder, arrival);
    if (!spelling || !text_ends(used, spelling) || used[strlen(used) - strlen(spelling) - 1] != '/')
        return false;
    for (size_t i = 0; i < compilation->folders.count; i++)
        if (text_equal(path_below(compilation->folders.items[i], used), spelling))
            return i >= later;
    return !model_contains(compilation->model, used);
}

static bool hides(Arena *arena, const Compilation *compilation, const char *arrival,
                  const char *used)
{
    // A name in quotes is sought first beside the file that holds it.
    EACH (file, compilation->read)
        if (!path_below(compilation->model->build_dir, file) &&
            comes_first(compilation, path_folder(arena, file), 0, arrival, used))
            return true;
    for (size_t i = 0; i < compilation->folders.count; i++)
        if (comes_first(compilation, compilation->folders.items[i], i + 1, arrival, used))
            return true;
    return false;
}

static bool uses_hidden_header(const Model *model, const FileChanges *found, const Source *source,
                               Strings read, Arena *scratch)
{
    Compilation compilation = {.model = model};
    for (size_t i = 0; i < read.count; i++) {
        const Strings *arrivals = map_get(&found->arrivals, path_base(read.items[i]));
        if (!arrivals)
            continue;
        if (!compilation.read.count) {
            Strings folders = include_path_of(scratch, source->compile).before_system;
            EACH (folder, folders)
                vec_push(scratch, &compilation.folders,
                         path_join(scratch, source->compile->folder, folder));
            EACH (file, read)
                vec_push(scratch, &compilation.read, model_build_path(scratch, model, file));
        }
        EACH (arrival, *arrivals)
            if (!strings_contain(compilation.read, arrival) &&
                hides(scratch, &compilation, arrival,
                      model_build_path(scratch, model, read.items[i])))
                return true;
    }
    return false;
}

// A compiler does not list the headers that __has_include only asks about.
static bool asks_after(const Map *names, const char *path)
{
    Arena scratch = {0};
    const char *at = file_read(&scratch, path, NULL, NULL);
    bool asks = false;
    while (!asks && at && (at = strstr(at, "__has_include"))) {
        at += strcspn(at, "<\")\n");
        if (*at == '<' || *at == '"')
            asks = map_get(names, path_base(text_until(&scratch, at + 1, ">\"\n")));
    }
    arena_free(&scratch);
    return asks;
}

// `silent` is the set of the files that have been found not to ask.
static bool asked_after_header(const Model *model, const FileChanges *found, Strings read,
                               Arena *arena, Map *silent)
{
    for (size_t i = 0; found->added_or_removed.count && i < read.count; i++) {
        if (map_get(silent, read.items[i]))
            continue;
        Arena scratch = {0};
        bool asks =
            asks_after(&found->added_or_removed, model_build_path(&scratch, model, read.items[i]));
        arena_free(&scratch);
        if (asks)
            return true;
        map_add(arena, silent, read.items[i]);
    }
    return false;
}

static void remove_shadowed(Arena *arena, const Model *model, const FileChanges *found,
                            const Map *dependencies)
{
    Map silent = {0};
    EACH (image, model->images) {
        EACH_REF (source, image->sources) {
            Arena scratch = {0};
            const Strings *read = source->compile ? map_get(dependencies, source->object) : NULL;
            if (read && (uses_hidden_header(model, found, source, *read, &scratch) ||
                         asked_after_header(model, found, *read, arena, &silent)))
                file_remove(model_build_path(&scratch, model, source->object));
            arena_free(&scratch);
        }
    }
}

// Generation compares its own inputs exactly, so its stamp stays.
static void remove_if_older(const Model *model, const FileChanges *found, const char *output,
                            const char *input)
{
    Arena scratch = {0};
    const int64_t *changed = map_get(&found->backdated, model_build_path(&scratch, model, input));
    const char *path = changed ? model_build_path(&scratch, model, output) : NULL;
    if (path && file_stamp(path).modified <= *changed && !text_equal(output, LAYOUT_STAMP))
        file_remove(path);
    arena_free(&scratch);
}

// A generator's input, a script or a prebuilt object is in no dependency file.
static void remove_outdated(const Model *model, const FileChanges *found, const Ninja *ninja,
                            Strings outputs, const Map *dependencies)
{
    Arena *arena = ninja->arena;
    Strings others = {0};
    EACH (output, outputs)
        EACH (input, *(const Strings *)map_get(dependencies, output))
            remove_if_older(model, found, output, input);
    BuildPaths paths = layout_build_paths(arena, model);
    EACH (input, model->other_inputs)
        if (map_get(&found->backdated, model_source_path(arena, model, input)))
            vec_push(arena, &others, layout_from_build(arena, paths, input));
    Map users = others.count ? ninja_users(ninja, others, &(Diags){.arena = arena}) : (Map){0};
    EACH (input, others) {
        const Strings *made = map_get(&users, input);
        for (size_t i = 0; made && i < made->count; i++)
            remove_if_older(model, found, made->items[i], input);
    }
}

void staleness_remove(const Model *model, const FileChanges *found)
{
    Arena answer = {0};
    Ninja ninja = {&answer, "ninja", model->build_dir, LAYOUT_NINJA};
    Strings outputs = {0};
    Map dependencies = ninja_dependencies(&ninja, &outputs, &(Diags){.arena = &answer});
    remove_shadowed(&answer, model, found, &dependencies);
    if (found->backdated.count)
        remove_outdated(model, found, &ninja, outputs, &dependencies);
    arena_free(&answer);
}
