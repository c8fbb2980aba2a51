// The build folder keeps the names of the files in every folder that a compiler searches. A build
// costs one `stat` for each folder and for each of the project's files, and Ninja is asked what
// the outputs were made from only if there is news.
#include "cli/staleness.h"

#include "base/codec.h"
#include "base/depfile.h"
#include "base/output.h"
#include "base/path.h"
#include "base/system.h"
#include "base/tree.h"
#include "import/ninja.h"
#include "manifest/layout.h"
#include "model/language.h"

// Outside the project, an include folder may be as wide as a home folder.
enum { DEEPEST_INSIDE = 64, DEEPEST_OUTSIDE = 3 };

// It is searched last, so nothing in it hides another header.
#define SYSTEM_HEADERS "/usr/include"

typedef struct {
    const char *path; // absolute
    int64_t modified;
    uint64_t inode; // 0 if it is not there; UINT64_MAX if it is, and that was not asked
    bool is_build_folder;
    Strings files, subfolders; // names
} Snapshot;

typedef VEC(Snapshot) Snapshots;

typedef struct {
    Arena *arena;
    const Model *model;
    Map old, visited; // by path
    Snapshots now;
    int64_t since;    // when the old snapshots were taken; 0 if no time before now can be trusted
    int64_t built;    // when Ninja last made anything; 0 if it never has
    bool is_first;    // it follows a generation, and there are no snapshots yet
    bool is_searched; // the folder in hand is at or below a source's, or an include folder
    bool has_changes;
    Map arrivals;     // a file name, to the paths of the new headers that have it
    Map come_or_gone; // a set of the names of headers
    Map changes;      // the path of a file that Ninja may take for old, to when it changed
} Survey;

// A copy of the project has the same dates, but every file in it has just changed. The inode of the
// build folder tells.
static void code_snapshots(Codec *codec, uint64_t *home, Snapshots *snapshots)
{
    codec_signature(codec, "cleave headers 3");
    CODEC_NUMBER(codec, *home);
    CODEC_LENGTH(codec, *snapshots);
    EACH_REF (snapshot, *snapshots) {
        codec_text(codec, &snapshot->path);
        CODEC_NUMBER(codec, snapshot->modified);
        CODEC_NUMBER(codec, snapshot->inode);
        CODEC_NUMBER(codec, snapshot->is_build_folder);
        codec_strings(codec, &snapshot->files);
        codec_strings(codec, &snapshot->subfolders);
    }
}

// A file of any name may be included. But nobody asks whether a source is there to include.
static bool may_be_asked_after(const char *name)
{
    Language language;
    return !language_of(name, &language);
}

// Notes the headers that are in `now` and not in `old`.
static void note_arrivals(Survey *survey, const Snapshot *old, const Snapshot *now, bool have_left)
{
    Arena *arena = survey->arena;
    Map known = {0};
    for (size_t i = 0; old && i < old->files.count; i++)
        map_add(arena, &known, old->files.items[i]);
    EACH (name, now->files) {
        if (map_get(&known, name))
            continue;
        const char *path = path_join(arena, now->path, name);
        if (may_be_asked_after(name) &&
            (have_left || (survey->since && !path_below(survey->model->build_dir, path) &&
                           file_history(path).changed > survey->since)))
            map_add(arena, &survey->come_or_gone, name);
        if (have_left || path_below(SYSTEM_HEADERS, path))
            continue;
        Strings **paths = (Strings **)map_slot(arena, &survey->arrivals, name);
        *paths = *paths ? *paths : NEW(arena, Strings);
        vec_push(arena, *paths, path);
    }
}

static void note_change(Survey *survey, const char *path, FileHistory file)
{
    survey->has_changes = true;
    if (file.modified >= file.changed || file.modified > survey->built)
        return;
    int64_t *changed = NEW(survey->arena, int64_t);
    *changed = file.changed;
    map_put(survey->arena, &survey->changes, path, changed);
}

// A file that came with a whole folder shows no change of its own.
static void examine(Survey *survey, const char *folder, Strings names, bool came_with_folder)
{
    Arena scratch = {0};
    FileHistory *files = file_histories(&scratch, folder, names);
    for (size_t i = 0; i < names.count; i++) {
        if (came_with_folder)
            files[i].changed = system_now();
        if (files[i].changed > survey->since)
            note_change(survey, path_join(survey->arena, folder, names.items[i]), files[i]);
    }
    arena_free(&scratch);
}

// A folder could change again within this tick of the clock, and keep its date.
static int64_t trusted_date(int64_t modified)
{
    return modified < system_now() ? modified : -1;
}

static Snapshot list_folder(Survey *survey, const char *path, FileHistory history)
{
    Snapshot snapshot = {path, trusted_date(history.modified), .inode = history.inode};
    Folder folder = folder_list(survey->arena, path, NULL);
    snapshot.is_build_folder =
        vec_any(folder.entries, entry, text_equal(entry.name, LAYOUT_PRIVATE));
    if (snapshot.is_build_folder)
        return (Snapshot){path, .inode = history.inode, .is_build_folder = true};
    EACH (entry, folder.entries) {
        if (entry.name[0] == '.')
            continue;
        if (entry.kind == ENTRY_FOLDER)
            vec_push(survey->arena, &snapshot.subfolders, entry.name);
        else
            vec_push(survey->arena, &snapshot.files, entry.name);
    }
    return snapshot;
}

static bool is_inside(const Model *model, const char *path)
{
    return path_below(model->source_dir, path) || path_below(model->build_dir, path);
}

static Snapshot take_snapshot(Survey *survey, const char *path, FileHistory history, bool is_other)
{
    const Snapshot *old = map_get(&survey->old, path);
    bool is_same = old && !is_other && old->modified == history.modified;
    Snapshot snapshot = is_same ? *old : list_folder(survey, path, history);
    if (!is_same && survey->built)
        note_arrivals(survey, old, &snapshot, false);
    if (!is_same && survey->built && old)
        note_arrivals(survey, &snapshot, old, true);
    // Elsewhere, files are taken to be replaced by renaming, which dates their folder.
    bool may_be_edited = survey->is_searched && is_inside(survey->model, path);
    if (survey->since && (is_other || may_be_edited || history.changed > survey->since) &&
        !path_below(survey->model->build_dir, path))
        examine(survey, path, snapshot.files, is_other);
    return snapshot;
}

// Whether another folder has taken the name. Without a snapshot, a move shows in the dates.
static bool is_replaced(const Survey *survey, const char *path, FileHistory history)
{
    const Snapshot *old = map_get(&survey->old, path);
    return old ? old->inode != history.inode
               : !survey->old.count && history.changed > survey->since &&
                     history.changed > history.modified &&
                     !path_below(path, survey->model->build_dir);
}

// `is_parent_other` is NULL for a root. A link to a folder may lead anywhere, so
// only the files right in it are seen.
static void visit(Survey *survey, const char *path, unsigned depth, const bool *is_parent_other)
{
    if (!map_add(survey->arena, &survey->visited, path))
        return;
    FileHistory history = file_history(path);
    bool is_other = (is_parent_other && *is_parent_other) || is_replaced(survey, path, history);
    Snapshot snapshot = take_snapshot(survey, path, history, is_other);
    vec_push(survey->arena, &survey->now, snapshot);
    if (depth && !(is_parent_other && history.is_link))
        EACH (name, snapshot.subfolders)
            visit(survey, path_child(survey->arena, path, name), depth - 1, &is_other);
}

// Before the first build only the folders matter, and not the files in them. Most need not be read
// a second time, then.
static void skip_explored(Survey *survey, Watches explored)
{
    map_reserve(survey->arena, &survey->visited, explored.count);
    EACH (folder, explored)
        if (is_inside(survey->model, folder.path) &&
            map_add(survey->arena, &survey->visited, folder.path))
            vec_push(
                survey->arena, &survey->now,
                (Snapshot){folder.path, trusted_date(folder.stamp.modified), .inode = UINT64_MAX});
}

static void visit_root(Survey *survey, const char *path)
{
    visit(survey, path, is_inside(survey->model, path) ? DEEPEST_INSIDE : DEEPEST_OUTSIDE, NULL);
}

static void add_flagged(Arena *arena, Strings *folders, const Compile *compile, Strings flags)
{
    EACH (flag, flags) {
        for (size_t i = 0; i < compile->flags.count; i++) {
            const char *folder = text_after(compile->flags.items[i], flag);
            if (folder && !*folder && i + 1 < compile->flags.count)
                folder = compile->flags.items[++i];
            if (folder)
                vec_push(arena, folders, path_join(arena, compile->folder, folder));
        }
    }
}

static void add_variable(Arena *arena, Strings *folders, const Compile *compile, const char *name)
{
    const char *value = system_variable(name);
    Strings listed = text_split(arena, value ? value : "", ":");
    EACH (folder, listed)
        vec_push(arena, folders, path_join(arena, compile->folder, folder));
}

// In the order that they are searched.
static Strings include_folders(Arena *arena, const Compile *compile)
{
    Strings folders = {0};
    add_flagged(arena, &folders, compile, STRINGS("-iquote", "-I", "/I"));
    add_variable(arena, &folders, compile, "CPATH");
    add_flagged(arena, &folders, compile, STRINGS("-isystem", "/imsvc"));
    add_variable(arena, &folders, compile,
                 compile->language == LANGUAGE_C ? "C_INCLUDE_PATH" : "CPLUS_INCLUDE_PATH");
    vec_push(arena, &folders, "/usr/local/include");
    return folders;
}

static void survey_folders(Survey *survey)
{
    const Model *model = survey->model;
    Arena *arena = survey->arena;
    survey->is_searched = true;
    EACH (compile, model->compiles) {
        Strings folders = include_folders(arena, compile);
        add_flagged(arena, &folders, compile, STRINGS("-idirafter"));
        EACH (folder, folders)
            visit_root(survey, folder);
    }
    visit(survey, SYSTEM_HEADERS, survey->is_first ? 0 : DEEPEST_OUTSIDE, NULL);
    EACH (image, model->images) {
        const char *folder = NULL;
        EACH_REF (source, image->sources) {
            const char *name = folder ? path_below(folder, source->path) : NULL;
            if (!source->compile || (name && !strchr(name, '/')))
                continue;
            folder = path_folder(arena, source->path);
            visit_root(survey, model_source_path(arena, model, folder));
        }
    }
    survey->is_searched = false;
    visit_root(survey, model->source_dir);
    EACH (input, model->other_inputs) {
        const char *path = model_source_path(arena, model, input);
        if (path_below(model->build_dir, path) || file_is_folder(path))
            continue;
        visit(survey, path_folder(arena, path), 0, NULL);
        if (survey->since)
            examine(survey, path_folder(arena, path), STRINGS(path_base(path)), false);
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
    return !is_inside(compilation->model, used);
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

static bool uses_hidden_header(const Survey *survey, const Source *source, Strings read,
                               Arena *scratch)
{
    Compilation compilation = {.model = survey->model};
    for (size_t i = 0; i < read.count; i++) {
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
                hides(scratch, &compilation, arrival,
                      model_build_path(scratch, survey->model, read.items[i])))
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
static bool asked_after_header(const Survey *survey, Strings read, Map *silent)
{
    for (size_t i = 0; survey->come_or_gone.count && i < read.count; i++) {
        if (map_get(silent, read.items[i]))
            continue;
        Arena scratch = {0};
        bool asks = asks_after(&survey->come_or_gone,
                               model_build_path(&scratch, survey->model, read.items[i]));
        arena_free(&scratch);
        if (asks)
            return true;
        map_add(survey->arena, silent, read.items[i]);
    }
    return false;
}

static void remove_shadowed(const Survey *survey, const Map *dependencies)
{
    Map silent = {0};
    const Model *model = survey->model;
    EACH (image, model->images) {
        EACH_REF (source, image->sources) {
            Arena scratch = {0};
            const Strings *read = source->compile ? map_get(dependencies, source->object) : NULL;
            if (read && (uses_hidden_header(survey, source, *read, &scratch) ||
                         asked_after_header(survey, *read, &silent)))
                file_remove(model_build_path(&scratch, model, source->object));
            arena_free(&scratch);
        }
    }
}

// Generation compares its own inputs exactly, so its stamp stays.
static void remove_if_older(const Survey *survey, const char *output, const char *input)
{
    Arena scratch = {0};
    const int64_t *changed =
        map_get(&survey->changes, model_build_path(&scratch, survey->model, input));
    const char *path = changed ? model_build_path(&scratch, survey->model, output) : NULL;
    if (path && file_stamp(path).modified <= *changed && !text_equal(output, LAYOUT_STAMP))
        file_remove(path);
    arena_free(&scratch);
}

// A generator's input, a script or a prebuilt object is in no dependency file.
static void remove_outdated(const Survey *survey, const Ninja *ninja, Strings outputs,
                            const Map *dependencies)
{
    Arena *arena = ninja->arena;
    const Model *model = survey->model;
    Strings others = {0};
    EACH (output, outputs)
        EACH (input, *(const Strings *)map_get(dependencies, output))
            remove_if_older(survey, output, input);
    BuildPaths paths = layout_build_paths(arena, model);
    EACH (input, model->other_inputs)
        if (map_get(&survey->changes, model_source_path(arena, model, input)))
            vec_push(arena, &others, layout_from_build(arena, paths, input));
    Map users = others.count ? ninja_users(ninja, others, &(Diags){.arena = arena}) : (Map){0};
    EACH (input, others) {
        const Strings *made = map_get(&users, input);
        for (size_t i = 0; made && i < made->count; i++)
            remove_if_older(survey, made->items[i], input);
    }
}

static void remove_stale_outputs(const Survey *survey)
{
    Arena answer = {0};
    Ninja ninja = {&answer, "ninja", survey->model->build_dir, LAYOUT_NINJA};
    Strings outputs = {0};
    Map dependencies = ninja_dependencies(&ninja, &outputs, &(Diags){.arena = &answer});
    remove_shadowed(survey, &dependencies);
    if (survey->changes.count)
        remove_outdated(survey, &ninja, outputs, &dependencies);
    arena_free(&answer);
}

// A folder that is not there yet will change the date of the nearest that is. What the build writes
// is left out, since Ninja knows of that.
static bool write_stamp(const Survey *survey, bool is_dated, Diags *diags)
{
    Arena *arena = survey->arena;
    const char *stamp = model_build_path(arena, survey->model, LAYOUT_SURVEYED);
    Strings folders = {0};
    int64_t latest = 0;
    EACH (snapshot, survey->now) {
        const char *path = snapshot.path;
        while (!snapshot.inode && !file_exists(path))
            path = path_folder(arena, path);
        if (snapshot.is_build_folder || path_below(survey->model->build_dir, snapshot.path) ||
            !depfile_can_name(path) || text_equal(path, "/"))
            continue;
        vec_push(arena, &folders, path);
        latest = snapshot.modified > latest ? snapshot.modified : latest;
    }
    Buffer rule = {.arena = arena};
    depfile_write(&rule, LAYOUT_SURVEYED, folders);
    return output_replace(text_concat(arena, stamp, ".d"), rule.data, rule.size, diags) &&
           ((file_exists(stamp) && (!is_dated || latest <= file_stamp(stamp).modified)) ||
            output_touch(stamp, diags));
}

// Before the first snapshots, the stamp tells when the build began.
static void recall(Survey *survey, const char *path, uint64_t home)
{
    Snapshots old = {0};
    uint64_t old_home = home;
    Codec codec = {.arena = survey->arena};
    if (file_map(survey->arena, path, &codec.in, NULL) && codec_unseal(&codec))
        code_snapshots(&codec, &old_home, &old);
    if (codec.failed)
        return;
    EACH_REF (snapshot, old)
        map_put(survey->arena, &survey->old, snapshot->path, snapshot);
    if (!old.count)
        path = model_build_path(survey->arena, survey->model, LAYOUT_SURVEYED);
    survey->since = survey->built && old_home == home ? file_stamp(path).modified : 0;
}

static bool store(Survey *survey, const char *path, uint64_t home, Diags *diags)
{
    Buffer stored = {.arena = survey->arena};
    Codec codec = {.out = &stored};
    code_snapshots(&codec, &home, &survey->now);
    codec_seal(&codec);
    output_tidy(survey->arena, path);
    return output_replace(path, stored.data, stored.size, diags) &&
           (!survey->has_changes || output_touch(path, diags));
}

bool staleness_survey(const Model *model, SurveyOccasion occasion, Watches explored, Diags *diags)
{
    Arena arena = {0};
    const char *path = model_build_path(&arena, model, LAYOUT_HEADER_NAMES);
    Survey survey = {.arena = &arena,
                     .model = model,
                     .is_first = occasion == SURVEY_AFTER_GENERATING && !file_exists(path),
                     .built = file_stamp(model_build_path(&arena, model, ".ninja_log")).modified};
    uint64_t home = file_history(model->build_dir).inode;
    recall(&survey, path, home);
    if (survey.is_first && !survey.built)
        skip_explored(&survey, explored);
    survey_folders(&survey);
    bool has_news = survey.arrivals.count || survey.come_or_gone.count || survey.changes.count;
    if (has_news)
        remove_stale_outputs(&survey);
    // Snapshots hold dates, and a new build folder has the same bytes every time. Nor does a
    // generation that finds nothing touch them, even if a date has become fit to trust.
    bool is_idle = occasion == SURVEY_AFTER_GENERATING && survey.since && survey.old.count &&
                   !has_news && !survey.has_changes;
    bool is_written = (survey.is_first || is_idle || store(&survey, path, home, diags)) &&
                      write_stamp(&survey, occasion != SURVEY_FOR_NINJA, diags);
    arena_free(&arena);
    return is_written;
}
