// Commands run side by side, so one may record another's file too. None misses its own.
#include "cli/side_files.h"

#include "base/output.h"
#include "base/path.h"
#include "manifest/layout.h"

static void gather(Arena *arena, const Map *declared, const char *path, Watches *files)
{
    Folder folder = folder_list(arena, path, NULL);
    EACH (entry, folder.entries) {
        const char *found = path_join(arena, path, entry.name);
        if (entry.kind == ENTRY_FOLDER && !entry.is_link)
            gather(arena, declared, found, files);
        else if (!map_get(declared, found))
            vec_push(arena, files, (Watch){found, .stamp = file_stamp(found)});
    }
}

Watches side_files_list(Arena *arena, const Stamp *stamp, const char *folder)
{
    Map declared = {0};
    Strings paths = stamp_files(arena, stamp, path_folder(arena, folder));
    EACH (path, paths)
        map_add(arena, &declared, path);
    Watches files = {0};
    gather(arena, &declared, folder, &files);
    return files;
}

static const char *key_of(Arena *arena, Watch file)
{
    return text_format(arena, "%llx %s", (unsigned long long)file.stamp.modified, file.path);
}

static void read_record(Arena *arena, const char *path, Map *keys)
{
    Codec codec = {.arena = arena};
    Strings listed = {0};
    if (file_map(arena, path, &codec.in, NULL))
        codec_strings(&codec, &listed);
    EACH (key, listed)
        if (key)
            map_add(arena, keys, key);
}

static bool is_record(const char *product)
{
    return text_ends(product, "." LAYOUT_RECORD_ENDING) && path_below(LAYOUT_PRIVATE, product);
}

// Where the common view shows a file of `folder`, which is gen/ or one of its kind.
static const char *link_to(Arena *arena, const char *folder, const char *file)
{
    const char *view = path_join(arena, path_folder(arena, folder), LAYOUT_COMMON_VIEW);
    return path_join(arena, view, path_below(folder, file));
}

static void remove_side_file(Arena *arena, const char *folder, const char *file)
{
    const char *link = link_to(arena, folder, file);
    if (file_link_target(arena, link))
        file_remove(link);
    file_remove(file);
}

void side_files_clear(Arena *arena, const Stamp *stamp, const Recipe *recipe)
{
    Map own = {0}, others = {0};
    read_record(arena, recipe->record, &own);
    Watches files = side_files_list(arena, stamp, recipe->outdir);
    vec_filter(&files, file, map_get(&own, key_of(arena, file)));
    EACH (product, stamp->products)
        if (files.count && is_record(product) && !text_equal(product, recipe->record))
            read_record(arena, product, &others);
    EACH (file, files)
        if (!map_get(&others, key_of(arena, file)))
            remove_side_file(arena, recipe->outdir, file.path);
    // What was a side file may be declared now.
    EACH (output, recipe->outputs)
        if (file_link_target(arena, link_to(arena, recipe->outdir, output)))
            file_remove(link_to(arena, recipe->outdir, output));
}

static bool show(Arena *arena, const Recipe *recipe, const char *file, Diags *diags)
{
    const char *link = link_to(arena, recipe->outdir, file);
    return !recipe->has_views || file_name_is_taken(link) ||
           file_make_link(link, path_relative(arena, path_folder(arena, link), file), diags);
}

bool side_files_record(Arena *arena, const Stamp *stamp, const Recipe *recipe, Watches before,
                       Diags *diags)
{
    Map old = {0}, own = {0};
    EACH (file, before)
        map_add(arena, &old, key_of(arena, file));
    read_record(arena, recipe->record, &own);
    Watches files = side_files_list(arena, stamp, recipe->outdir);
    vec_filter(&files, file,
               !map_get(&old, key_of(arena, file)) || map_get(&own, key_of(arena, file)));

    // The outputs are listed because a new one may hide a header that a source has been using.
    Strings keys = {0};
    EACH (output, recipe->outputs)
        vec_push(arena, &keys, path_below(recipe->outdir, output));
    bool shown = true;
    EACH (file, files) {
        vec_push(arena, &keys, key_of(arena, file));
        shown = shown && show(arena, recipe, file.path, diags);
    }
    EACH (link, recipe->links) {
        const char *from = path_join(arena, "/", path_folder(arena, link.link));
        vec_push(arena, &keys, link.link);
        file_remove(link.link);
        shown = shown && file_make_link(
                             link.link,
                             path_relative(arena, from, path_join(arena, "/", link.output)), diags);
    }
    Buffer record = {.arena = arena};
    codec_strings(&(Codec){.out = &record}, &keys);
    return shown && output_replace(recipe->record, record.data, record.size, diags);
}

void side_files_sweep(Arena *arena, const Stamp *stamp, const char *build_dir)
{
    bool removed = false;
    Folder top = folder_list(arena, build_dir, NULL);
    EACH (entry, top.entries) {
        const char *folder = path_join(arena, build_dir, entry.name);
        Watches files =
            layout_is_generated(entry.name) ? side_files_list(arena, stamp, folder) : (Watches){0};
        EACH (file, files)
            remove_side_file(arena, folder, file.path);
        removed |= files.count > 0;
    }
    EACH (product, stamp->products)
        if (removed && is_record(product))
            file_remove(path_join(arena, build_dir, product));
}
