#include "install/contents.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/output.h"
#include "base/path.h"
#include "base/progress.h"
#include "install/ownership.h"
#include "obj/elf/run_path.h"

// As `install` would set them, whatever the umask.
enum { DATA_MODE = 0644, PROGRAM_MODE = 0755 };

static bool same_bytes(const Entry *a, const Entry *b)
{
    Arena scratch = {0};
    Bytes first, second;
    bool same = a->origin && b->origin && file_map(&scratch, a->origin, &first, NULL) &&
                file_map(&scratch, b->origin, &second, NULL) && first.size == second.size &&
                (!first.size || memcmp(first.data, second.data, first.size) == 0);
    arena_free(&scratch);
    return same;
}

static void note_origin(Diags *diags, const Entry *entry)
{
    if (entry->place.file)
        diag_note(diags, "%s:%u installs %s", entry->place.file, entry->place.line,
                  entry->origin ? entry->origin : "a link");
    else if (!entry->owner)
        diag_note(diags, "cleave writes one for CMake");
    else
        diag_note(diags, "'%s' installs %s", entry->owner->name,
                  entry->origin ? entry->origin : "a link or a pkg-config file");
}

void contents_add(Contents *contents, Entry entry)
{
    const Entry *first = map_get(&contents->by_path, entry.path);
    if (!first) {
        Entry *added = NEW(contents->arena, Entry);
        *added = entry;
        vec_push(contents->arena, &contents->entries, added);
        map_put(contents->arena, &contents->by_path, entry.path, added);
    } else if (!same_bytes(first, &entry)) {
        const Entry *blamed = entry.owner || entry.place.file ? &entry : first;
        diag_error(contents->diags, blamed->owner ? blamed->owner->place : blamed->place,
                   "two different files would be installed as %s", entry.path);
        note_origin(contents->diags, first);
        note_origin(contents->diags, &entry);
        diag_help(contents->diags, "rename or move one, or set `install = false` on its target");
        contents->failed = true;
    }
}

// Whether the loader searches the folder for libraries, and each folder of the run path is one that
// it searches too, or serves only the build folder.
static bool is_needless(Arena *arena, const Contents *contents, const Entry *entry,
                        const char *run_path)
{
    Strings folders = text_split(arena, run_path, ":");
    const char *origin = path_join(arena, contents->prefix, path_folder(arena, entry->path));
    vec_push(arena, &folders, path_join(arena, contents->prefix, contents->libdir));
    EACH (folder, folders) {
        const char *way = text_after(folder, "$ORIGIN");
        if (way && (text_equal(way, "/../lib") || strstr(way, "/.cleave/")))
            continue;
        const char *place = path_join(arena, origin, way ? text_concat(arena, ".", way) : folder);
        if (!glob_match_any(contents->system_folders, place))
            return false;
    }
    return true;
}

static void copy_file(Batch *batch, const Contents *contents, const Entry *entry,
                      const char *destination)
{
    Arena scratch = {0};
    Bytes bytes;
    if (file_map(&scratch, entry->origin, &bytes, batch->diags)) {
        RunPath run_path;
        if (entry->is_built && run_path_find(&scratch, bytes, &run_path) &&
            is_needless(&scratch, contents, entry, run_path.text))
            bytes = run_path_remove(&scratch, bytes, &run_path);
        batch_add_exact(batch, destination, bytes.data, bytes.size,
                        entry->is_program || file_is_executable(entry->origin) ? PROGRAM_MODE
                                                                               : DATA_MODE);
    } else {
        batch->failed = true;
    }
    arena_free(&scratch);
}

static void stage(Batch *batch, const Contents *contents, const Entry *entry,
                  const char *destination)
{
    if (entry->text)
        batch_add_exact(batch, destination, entry->text, strlen(entry->text), DATA_MODE);
    else if (entry->link)
        batch_add_link(batch, destination, entry->link);
    else if (!text_equal(entry->origin, file_real_path(batch->arena, destination)))
        copy_file(batch, contents, entry, destination); // unless the prefix is the project itself
}

bool contents_write(const Contents *contents, const Model *model, const char *root,
                    Strings *changed)
{
    Batch batch = {.arena = contents->arena, .diags = contents->diags};
    Progress *progress = progress_start("Installing");
    for (size_t i = 0; i < contents->entries.count && !batch.failed; i++) {
        const Entry *entry = contents->entries.items[i];
        stage(&batch, contents, entry, path_join(contents->arena, root, entry->path));
        progress_update(progress, i + 1, contents->entries.count);
    }
    progress_finish(progress);
    Strings replaced = {0};
    EACH (path, batch.changed)
        if (file_name_is_taken(path))
            vec_push(contents->arena, &replaced, path);
    if (replaced.count && !batch.failed)
        batch.failed = !ownership_check(contents, model, root, replaced);
    *changed = batch.changed;
    return batch_commit(&batch);
}
