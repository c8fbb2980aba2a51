// The build folder keeps the names of the files in every folder that a compiler searches. A build
// costs one `stat` for each folder and for each of the project's files, and Ninja is asked what
// the outputs were made from only if something has changed.
#include "cli/folder_survey.h"

#include "base/codec.h"
#include "base/depfile.h"
#include "base/output.h"
#include "base/path.h"
#include "base/system.h"
#include "cli/staleness.h"
#include "manifest/layout.h"
#include "model/include_path.h"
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
    bool has_changes; // to files
    bool has_new_snapshots;
    FileChanges found;
} FolderSurvey;

// `home` is the build folder's inode. It reveals a copied project, in which every file has a new
// change time although none was edited.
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

// Whether __has_include might name the file. A header may have any name but a source's.
static bool may_be_header(const char *name)
{
    Language language;
    return !language_of(name, &language);
}

// Notes the headers that are in `now` and not in `old`.
static void note_arrivals(FolderSurvey *survey, const Snapshot *old, const Snapshot *now,
                          bool have_left)
{
    Arena *arena = survey->arena;
    Map known = {0};
    for (size_t i = 0; old && i < old->files.count; i++)
        map_add(arena, &known, old->files.items[i]);
    EACH (name, now->files) {
        if (map_get(&known, name))
            continue;
        const char *path = path_join(arena, now->path, name);
        if (may_be_header(name) &&
            (have_left || (survey->since && !path_below(survey->model->build_dir, path) &&
                           file_history(path).changed > survey->since)))
            map_add(arena, &survey->found.added_or_removed, name);
        if (have_left || path_below(SYSTEM_HEADERS, path))
            continue;
        Strings **paths = (Strings **)map_slot(arena, &survey->found.arrivals, name);
        *paths = *paths ? *paths : NEW(arena, Strings);
        vec_push(arena, *paths, path);
    }
}

static void note_change(FolderSurvey *survey, const char *path, FileHistory file)
{
    survey->has_changes = true;
    if (file.modified >= file.changed || file.modified > survey->built)
        return;
    int64_t *changed = NEW(survey->arena, int64_t);
    *changed = file.changed;
    map_put(survey->arena, &survey->found.backdated, path, changed);
}

// A file that came with a whole folder shows no change of its own.
static void examine(FolderSurvey *survey, const char *folder, Strings names, bool came_with_folder)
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

static Snapshot list_folder(FolderSurvey *survey, const char *path, FileHistory history)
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

static Snapshot take_snapshot(FolderSurvey *survey, const char *path, FileHistory history,
                              bool is_replacement)
{
    const Snapshot *old = map_get(&survey->old, path);
    bool is_same = old && !is_replacement && old->modified == history.modified;
    Snapshot snapshot = is_same ? *old : list_folder(survey, path, history);
    survey->has_new_snapshots |=
        !is_same && !(old && !is_replacement && old->is_build_folder && snapshot.is_build_folder);
    if (!is_same && survey->built)
        note_arrivals(survey, old, &snapshot, false);
    if (!is_same && survey->built && old)
        note_arrivals(survey, &snapshot, old, true);
    // Package managers replace a file by renaming, which dates its folder.
    bool may_be_edited = survey->is_searched && !path_below(SYSTEM_HEADERS, path);
    if (survey->since && (is_replacement || may_be_edited || history.changed > survey->since) &&
        !path_below(survey->model->build_dir, path))
        examine(survey, path, snapshot.files, is_replacement);
    return snapshot;
}

// Whether another folder has taken the name. Without a snapshot, a move shows in the dates.
static bool is_replaced(const FolderSurvey *survey, const char *path, FileHistory history)
{
    const Snapshot *old = map_get(&survey->old, path);
    return old ? old->inode != history.inode
               : !survey->old.count && history.changed > survey->since &&
                     history.changed > history.modified &&
                     !path_below(path, survey->model->build_dir);
}

// `is_parent_replacement` is NULL for a root. A link to a folder may lead anywhere, so
// only the files right in it are seen.
static void visit(FolderSurvey *survey, const char *path, unsigned depth,
                  const bool *is_parent_replacement)
{
    if (!map_add(survey->arena, &survey->visited, path))
        return;
    FileHistory history = file_history(path);
    bool is_replacement =
        (is_parent_replacement && *is_parent_replacement) || is_replaced(survey, path, history);
    Snapshot snapshot = take_snapshot(survey, path, history, is_replacement);
    vec_push(survey->arena, &survey->now, snapshot);
    if (depth && !(is_parent_replacement && history.is_link))
        EACH (name, snapshot.subfolders)
            visit(survey, path_child(survey->arena, path, name), depth - 1, &is_replacement);
}

// Before the first build only the folders matter, and not the files in them. Most need not be read
// a second time, then.
static void skip_explored(FolderSurvey *survey, Watches explored)
{
    map_reserve(survey->arena, &survey->visited, explored.count);
    EACH (folder, explored)
        if (model_contains(survey->model, folder.path) &&
            map_add(survey->arena, &survey->visited, folder.path))
            vec_push(
                survey->arena, &survey->now,
                (Snapshot){folder.path, trusted_date(folder.stamp.modified), .inode = UINT64_MAX});
}

static void visit_root(FolderSurvey *survey, const char *path)
{
    visit(survey, path, model_contains(survey->model, path) ? DEEPEST_INSIDE : DEEPEST_OUTSIDE,
          NULL);
}

// Every compile of a manifest runs in the build folder, so one spelling is one folder.
static void visit_include_folders(FolderSurvey *survey)
{
    Map spellings = {0};
    EACH (compile, survey->model->compiles) {
        Arena scratch = {0};
        IncludePath path = include_path_of(&scratch, compile);
        vec_append(&scratch, &path.before_system, path.after_system);
        EACH (folder, path.before_system)
            if (!map_get(&spellings, folder)) {
                map_add(survey->arena, &spellings, text_copy(survey->arena, folder));
                visit_root(survey, path_join(survey->arena, compile->folder, folder));
            }
        arena_free(&scratch);
    }
}

// Sources mostly come folder by folder.
static void visit_source_folders(FolderSurvey *survey, const Image *image)
{
    const char *last = NULL;
    size_t last_length = 0;
    EACH_REF (source, image->sources) {
        size_t length = (size_t)(path_base(source->path) - source->path);
        if (!source->compile ||
            (last && length == last_length && memcmp(last, source->path, length) == 0))
            continue;
        last = source->path, last_length = length;
        visit_root(survey, model_source_path(survey->arena, survey->model,
                                             path_folder(survey->arena, last)));
    }
}

static void survey_folders(FolderSurvey *survey)
{
    const Model *model = survey->model;
    Arena *arena = survey->arena;
    survey->is_searched = true;
    visit_include_folders(survey);
    visit(survey, SYSTEM_HEADERS, survey->is_first ? 0 : DEEPEST_OUTSIDE, NULL);
    EACH (image, model->images)
        visit_source_folders(survey, image);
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

// A folder that is not there yet will change the date of the nearest that is. What the build writes
// is left out, since Ninja knows of that.
static bool write_stamp(const FolderSurvey *survey, bool is_dated, Diags *diags)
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
static void recall(FolderSurvey *survey, const char *path, uint64_t home)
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

static bool store(FolderSurvey *survey, const char *path, uint64_t home, Diags *diags)
{
    Buffer stored = {.arena = survey->arena};
    Codec codec = {.out = &stored};
    code_snapshots(&codec, &home, &survey->now);
    codec_seal(&codec);
    return output_replace(path, stored.data, stored.size, diags) &&
           (!survey->has_changes || output_touch(path, diags));
}

bool folder_survey(const Model *model, SurveyOccasion occasion, Watches explored, Diags *diags)
{
    Arena arena = {0};
    const char *path = model_build_path(&arena, model, LAYOUT_HEADER_NAMES);
    FolderSurvey survey = {.arena = &arena,
                           .model = model,
                           .is_first = occasion == SURVEY_AFTER_GENERATING && !file_exists(path),
                           .built =
                               file_stamp(model_build_path(&arena, model, ".ninja_log")).modified};
    uint64_t home = file_history(model->build_dir).inode;
    recall(&survey, path, home);
    if (survey.is_first && !survey.built)
        skip_explored(&survey, explored);
    survey_folders(&survey);
    const FileChanges *found = &survey.found;
    bool has_found =
        found->arrivals.count || found->added_or_removed.count || found->backdated.count;
    if (has_found)
        staleness_remove(model, found);
    // No snapshots are stored on the first generation, because they hold dates and a new build
    // folder must be reproducible. Nor are they by a generation that finds no change.
    bool is_as_stored = !survey.has_new_snapshots && survey.now.count == survey.old.count;
    bool is_idle = (occasion == SURVEY_AFTER_GENERATING || is_as_stored) && survey.since &&
                   survey.old.count && !has_found && !survey.has_changes;
    output_tidy(&arena, path);
    bool is_written = (survey.is_first || is_idle || store(&survey, path, home, diags)) &&
                      write_stamp(&survey, occasion != SURVEY_FOR_NINJA, diags);
    arena_free(&arena);
    return is_written;
}
