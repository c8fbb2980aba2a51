// The build folder keeps the names of the headers in every folder that a compiler searches. A build
// costs one `stat` for each folder, and Ninja is asked what the objects use only if there is news.
#include "cli/shadows.h"

#include "base/codec.h"
#include "base/output.h"
#include "base/path.h"
#include "base/system.h"
#include "base/tree.h"
#include "import/ninja.h"
#include "manifest/layout.h"
#include "model/language.h"

// Outside the project, an include folder may be as wide as a home folder.
enum { DEEPEST_INSIDE = 64, DEEPEST_OUTSIDE = 3 };

typedef struct {
    const char *path; // absolute
    int64_t modified;
    Strings headers, subfolders; // names
} Snapshot;

typedef VEC(Snapshot) Snapshots;

typedef struct {
    Arena *arena;
    const Model *model;
    Map old, visited; // by path
    Snapshots now;
    Map arrivals;  // a file name, to the paths of the new headers that have it
    Map backdated; // the paths of files that have come since `since`, and are dated before it
    int64_t since; // when the old snapshots were taken
} Survey;

static void code_snapshots(Codec *codec, Snapshots *snapshots)
{
    codec_signature(codec, "cleave headers 1");
    CODEC_LENGTH(codec, *snapshots);
    EACH_REF (snapshot, *snapshots) {
        codec_text(codec, &snapshot->path);
        CODEC_NUMBER(codec, snapshot->modified);
        codec_strings(codec, &snapshot->headers);
        codec_strings(codec, &snapshot->subfolders);
    }
}

static void note_arrivals(Survey *survey, const Snapshot *old, const Snapshot *now)
{
    Arena *arena = survey->arena;
    Map known = {0};
    for (size_t i = 0; old && i < old->headers.count; i++)
        map_add(arena, &known, old->headers.items[i]);
    EACH (name, now->headers) {
        if (map_get(&known, name))
            continue;
        Strings *paths = MAP_VALUE(arena, &survey->arrivals, name, Strings);
        vec_push(arena, paths, path_join(arena, now->path, name));
    }
}

static void note_if_backdated(Survey *survey, const char *folder, const char *name)
{
    const char *path = path_join(survey->arena, folder, name);
    if (file_change_time(path) > survey->since && file_stamp(path).modified <= survey->since)
        map_add(survey->arena, &survey->backdated, path);
}

static Snapshot take_snapshot(Survey *survey, const char *path)
{
    const Snapshot *old = map_get(&survey->old, path);
    int64_t modified = file_stamp(path).modified;
    if (old && old->modified == modified)
        return *old;
    // A folder could change again within this tick of the clock, and keep its date.
    Snapshot snapshot = {.path = path, .modified = modified < system_now() ? modified : -1};
    Folder folder = folder_list(survey->arena, path, NULL);
    EACH (entry, folder.entries) {
        if (text_equal(entry.name, LAYOUT_PRIVATE))
            return (Snapshot){.path = path, .modified = snapshot.modified};
        if (entry.name[0] == '.')
            continue;
        if (old && entry.kind == ENTRY_FILE)
            note_if_backdated(survey, path, entry.name);
        if (entry.kind == ENTRY_FOLDER && !entry.is_link)
            vec_push(survey->arena, &snapshot.subfolders, entry.name);
        else if (language_is_header(entry.name) || !strchr(entry.name, '.'))
            vec_push(survey->arena, &snapshot.headers, entry.name);
    }
    note_arrivals(survey, old, &snapshot);
    return snapshot;
}

static void visit(Survey *survey, const char *path, unsigned depth)
{
    if (!map_add(survey->arena, &survey->visited, path))
        return;
    Snapshot snapshot = take_snapshot(survey, path);
    vec_push(survey->arena, &survey->now, snapshot);
    for (size_t i = 0; depth && i < snapshot.subfolders.count; i++)
        visit(survey, path_join(survey->arena, path, snapshot.subfolders.items[i]), depth - 1);
}

static void visit_root(Survey *survey, const char *path)
{
    const Model *model = survey->model;
    bool is_inside = path_below(model->source_dir, path) || path_below(model->build_dir, path);
    visit(survey, path, is_inside ? DEEPEST_INSIDE : DEEPEST_OUTSIDE);
}

// In the order that they are searched.
static Strings include_folders(Arena *arena, const Compile *compile)
{
    Strings folders = {0}, flags = STRINGS("-iquote", "-I", "/I", "-isystem", "/imsvc");
    EACH (flag, flags) {
        for (size_t i = 0; i < compile->flags.count; i++) {
            const char *folder = text_after(compile->flags.items[i], flag);
            if (folder && !*folder && i + 1 < compile->flags.count)
                folder = compile->flags.items[++i];
            if (folder)
                vec_push(arena, &folders, path_join(arena, compile->folder, folder));
        }
    }
    vec_push(arena, &folders, "/usr/local/include");
    return folders;
}

static void survey_folders(Survey *survey)
{
    const Model *model = survey->model;
    Arena *arena = survey->arena;
    EACH (compile, model->compiles) {
        Strings folders = include_folders(arena, compile);
        EACH (folder, folders)
            visit_root(survey, folder);
    }
    visit(survey, "/usr/include", 0);
    Map seen = {0};
    EACH (image, model->images) {
        EACH_REF (source, image->sources) {
            const char *folder = path_folder(arena, source->path);
            if (source->compile && map_add(arena, &seen, folder))
                visit_root(survey, model_source_path(arena, model, folder));
        }
    }
}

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
    const Model *model = compilation->model;
    return !path_below(model->source_dir, used) && !path_below(model->build_dir, used);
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

static bool is_stale(const Survey *survey, const Source *source, Strings read, Arena *scratch)
{
    Compilation compilation = {.model = survey->model};
    for (size_t i = 0; i < read.count; i++) {
        if (survey->backdated.count &&
            map_get(&survey->backdated, model_build_path(scratch, survey->model, read.items[i])))
            return true;
        const Strings *arrivals = map_get(&survey->arrivals, path_base(read.items[i]));
        if (!arrivals)
            continue;
        if (!compilation.read.count) {
            compilation.folders = include_folders(scratch, source->compile);
            EACH (file, read)
                vec_push(scratch, &compilation.read,
                         model_build_path(scratch, survey->model, file));
        }
        EACH (arrival, *arrivals)
            if (!strings_contain(compilation.read, arrival) &&
                hides(scratch, &compilation, arrival, compilation.read.items[i]))
                return true;
    }
    return false;
}

static void remove_stale_objects(const Survey *survey)
{
    const Model *model = survey->model;
    Arena answer = {0};
    Ninja ninja = {&answer, "ninja", model->build_dir, LAYOUT_NINJA};
    Map dependencies = ninja_dependencies(&ninja, &(Diags){.arena = &answer});
    EACH (image, model->images) {
        EACH_REF (source, image->sources) {
            Arena scratch = {0};
            const Strings *read = source->compile ? map_get(&dependencies, source->object) : NULL;
            if (read && is_stale(survey, source, *read, &scratch))
                file_remove(model_build_path(&scratch, model, source->object));
            arena_free(&scratch);
        }
    }
    arena_free(&answer);
}

bool shadows_evict(Arena *arena, const Model *model, Diags *diags)
{
    const char *path = model_build_path(arena, model, LAYOUT_HEADER_NAMES);
    Survey survey = {.arena = arena, .model = model, .since = file_stamp(path).modified};
    Snapshots old = {0};
    Codec codec = {.arena = arena};
    if (file_map(arena, path, &codec.in, NULL) && codec_unseal(&codec))
        code_snapshots(&codec, &old);
    EACH_REF (snapshot, old)
        if (!codec.failed)
            map_put(arena, &survey.old, snapshot->path, snapshot);

    survey_folders(&survey);
    if ((survey.arrivals.count || survey.backdated.count) &&
        file_exists(model_build_path(arena, model, ".ninja_deps")))
        remove_stale_objects(&survey);
    Buffer stored = {.arena = arena};
    codec = (Codec){.out = &stored};
    code_snapshots(&codec, &survey.now);
    codec_seal(&codec);
    output_tidy(arena, path);
    return output_replace(path, stored.data, stored.size, diags) &&
           (!survey.backdated.count || output_touch(path, diags));
}
