#include "install/ownership.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/path.h"
#include "obj/object.h"

#define LIST_MARK "# installed: "
#define LIST_FILE "installed.txt"

// What is known of the prefix.
typedef struct {
    Map ours;                  // paths below it
    Map others;                // the same, each to its project's name
    bool has_unlisted_package; // this project was installed here by a cleave that kept no list
} Owners;

const char *ownership_list(const Contents *contents)
{
    Buffer list = {.arena = contents->arena};
    EACH (entry, contents->entries)
        buffer_printf(&list, LIST_MARK "%s\n", entry->path);
    return buffer_text(&list);
}

void ownership_add_list(Contents *contents)
{
    const char *path = text_format(contents->arena, "%s/" CONTENTS_PACKAGES "/%s/" LIST_FILE,
                                   contents->libdir, contents->package);
    contents_add(contents, (Entry){.path = path, .text = ownership_list(contents)});
}

static Owners read_owners(Arena *arena, const char *libdir, const char *own_package)
{
    Owners owners = {0};
    const char *packages = path_join(arena, libdir, CONTENTS_PACKAGES);
    Folder folder = folder_list(arena, packages, NULL);
    EACH (entry, folder.entries) {
        const char *own = path_join(arena, packages, entry.name);
        const char *package =
            file_read(arena, text_format(arena, "%s/%sConfig.cmake", own, entry.name), NULL, NULL);
        const char *list = file_read(arena, path_join(arena, own, LIST_FILE), NULL, NULL);
        bool is_ours = text_equal(entry.name, own_package);
        owners.has_unlisted_package |= is_ours && package && !strstr(package, LIST_MARK);
        Strings lines =
            text_split(arena, text_concat(arena, list ? list : "", package ? package : ""), "\n");
        EACH (line, lines)
            if (text_starts(line, LIST_MARK))
                map_put(arena, is_ours ? &owners.ours : &owners.others, text_after(line, LIST_MARK),
                        (void *)entry.name);
    }
    return owners;
}

// Appends what a library offers to others, which is nothing for any other kind of file.
static void add_exports(Arena *arena, const char *path, Strings *names)
{
    Objects objects = object_try_read(arena, path);
    EACH_REF (object, objects)
        EACH_REF (symbol, object->symbols)
            if (object->kind != OBJECT_EXECUTABLE && symbol->binding == BINDING_STRONG &&
                (symbol->flags & (SYMBOL_DEFINED | SYMBOL_SYNTHETIC)) == SYMBOL_DEFINED)
                vec_push(arena, names, symbol->name);
}

// With no list to say, two libraries that have no export in common are not versions of one. The
// entry may be a link, a script or an umbrella, so all of its target's images speak for it.
static bool is_unrelated_library(const Model *model, const Entry *entry, const char *destination)
{
    Arena scratch = {0};
    Strings old = {0}, offered = {0};
    Map shared = {0};
    add_exports(&scratch, destination, &old);
    if (old.count && entry->origin)
        add_exports(&scratch, entry->origin, &offered);
    for (size_t i = 0; old.count && entry->owner && i < entry->owner->images.count; i++)
        add_exports(&scratch,
                    model_build_path(&scratch, model, entry->owner->images.items[i]->file),
                    &offered);
    EACH (name, old)
        map_add(&scratch, &shared, name);
    bool is_unrelated = offered.count && !vec_any(offered, name, map_get(&shared, name));
    arena_free(&scratch);
    return is_unrelated;
}

static bool is_binary(Arena *arena, const char *path)
{
    Bytes bytes;
    return file_map(arena, path, &bytes, NULL) && object_detect(bytes);
}

// The soversions 1 and 1.2 both give libx.so.1.2.3, and old programs reach that through libx.so.1.
// Returns why the file must stay, or NULL.
static const char *serves_old_soname(const Contents *contents, const Entry *entry,
                                     const char *destination)
{
    Arena *arena = contents->arena, scratch = {0};
    Objects objects = {0};
    if ((entry->is_built || entry->link) && !file_link_target(&scratch, destination))
        objects = object_try_read(&scratch, destination);
    const char *soname = objects.count && objects.items->soname
                             ? text_copy(arena, path_base(objects.items->soname))
                             : NULL;
    arena_free(&scratch);
    if (!soname ||
        map_get(&contents->by_path, path_join(arena, path_folder(arena, entry->path), soname)))
        return NULL;
    const char *link = path_join(arena, path_folder(arena, destination), soname);
    return text_equal(file_link_target(arena, link), path_base(destination))
               ? text_format(arena, "programs still load it as %s", soname)
               : NULL;
}

// Why the file at `destination` is not the entry's to replace, or NULL.
static const char *objection(Arena *arena, const Model *model, const Owners *owners,
                             const Entry *entry, const char *destination)
{
    if (map_get(&owners->ours, entry->path))
        return NULL;
    const char *other = map_get(&owners->others, entry->path);
    if (other)
        return text_format(arena, "the project '%s' installed it", other);
    if (owners->has_unlisted_package)
        return NULL;
    const char *real = file_real_path(arena, destination);
    if (entry->owner && real && path_below(model->source_dir, real) && !is_binary(arena, real))
        return "it is in the project's folder, and the latest install does not list it";
    if (is_unrelated_library(model, entry, destination))
        return "it is another library, with no export in common with this one";
    return NULL;
}

bool ownership_check(const Contents *contents, const Model *model, const char *root,
                     Strings replaced)
{
    Arena *arena = contents->arena;
    Owners owners = read_owners(arena, path_join(arena, root, contents->libdir), contents->package);
    Map inputs = model_input_files(arena, model);
    size_t errors = contents->diags->errors;
    EACH (destination, replaced) {
        const Entry *entry = map_get(&contents->by_path, path_below(root, destination));
        const char *real = file_real_path(arena, destination);
        const char *reason = real && map_get(&inputs, real)
                                 ? "the project reads it"
                                 : objection(arena, model, &owners, entry, destination);
        reason = reason ? reason : serves_old_soname(contents, entry, destination);
        if (!reason)
            continue;
        diag_error(contents->diags, IN_FILE(destination), "will not overwrite this file: %s",
                   reason);
        if (entry->owner)
            diag_note(contents->diags, "'%s' installs one of that name", entry->owner->name);
        diag_help(contents->diags,
                  "rename one of them, choose another --prefix, or delete it first");
    }
    return contents->diags->errors == errors;
}
