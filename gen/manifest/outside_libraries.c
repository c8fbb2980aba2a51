#include "manifest/outside_libraries.h"

#include "base/path.h"
#include "manifest/declaration.h"
#include "manifest/layout.h"
#include "manifest/outside.h"
#include "model/link_line.h"
#include "obj/object.h"

// For a linker that cannot search for a file by its whole name.
static const char *find_file(Arena *arena, const Spec *spec, Strings folders, const char *name)
{
    EACH (folder, folders) {
        const char *path = path_join(arena, model_build_path(arena, spec->model, folder), name);
        if (file_exists(path))
            return path;
    }
    return name;
}

void outside_libraries_add(Arena *arena, const Spec *spec, Strings folders, const char *library,
                           Strings *words)
{
    bool is_file =
        platform_names_library(library) && !text_ends(library, ".dll"); // -lx.dll is libx.dll.a
    Strings form =
        toolchain_words(&spec->toolchain, is_file ? "link.library_file" : "link.library");
    if (library[0] == '-' || path_is_absolute(library))
        vec_push(arena, words, library);
    else if (form.count)
        toolchain_fill(arena, words, form, library);
    else
        vec_push(arena, words, find_file(arena, spec, folders, library));
}

// "" for a shared library that has none, and NULL for any other file.
static const char *soname_of(OutsideLibraries *libraries, const char *path)
{
    const char **soname = (const char **)map_slot(libraries->arena, &libraries->sonames, path);
    if (*soname || text_ends(path, ".a"))
        return *soname;
    Arena scratch = {0};
    Objects objects = object_try_read(&scratch, path);
    if (objects.count == 1 && objects.items[0].kind == OBJECT_SHARED &&
        objects.items[0].format == FORMAT_ELF)
        *soname =
            text_copy(libraries->arena, objects.items[0].soname ? objects.items[0].soname : "");
    arena_free(&scratch);
    return *soname;
}

static bool is_vendored(const Model *model, const char *path)
{
    return path_below(model->source_dir, path) && !path_below(model->build_dir, path);
}

Strings outside_libraries_words(OutsideLibraries *libraries, Usages usages, Strings flags)
{
    Arena *arena = libraries->arena;
    const Spec *spec = libraries->spec;
    Strings words = {0}, folders = {0};
    if (!toolchain_word(&spec->toolchain, "link.library_file")) {
        Strings command = {0};
        vec_append(arena, &command, flags);
        EACH (usage, usages)
            vec_append(arena, &command, usage->links);
        folders = link_line_parse(arena, command, spec->model->build_dir).search_folders;
    }
    EACH (usage, usages) {
        EACH (library, usage->links) {
            // An image would record the whole path of a library that has no name of its own.
            if (is_vendored(spec->model, library) &&
                text_equal(soname_of(libraries, library), "")) {
                vec_push(arena, &words, text_concat(arena, "-L", path_folder(arena, library)));
                library = text_concat(arena, "-l:", path_base(library));
            }
            outside_libraries_add(arena, spec, folders, library, &words);
        }
        EACH_REF (package, usage->packages)
            vec_append(arena, &words, package->libs);
    }
    return words;
}

// The loader knows a library only by its soname, and would take the part for the outside one.
static void check_namesake(OutsideLibraries *libraries, const Image *image, const char *library)
{
    Arena *arena = libraries->arena;
    const Map *owners = &libraries->spec->file_owners;
    const Target *owner = map_get(owners, path_join(arena, LAYOUT_LIBRARIES, path_base(library)));
    const char *soname = owner && image->links.count ? soname_of(libraries, library) : NULL;
    if (!soname || map_get(owners, path_join(arena, LAYOUT_LIBRARIES, soname)) != owner)
        return;
    EACH (part, owner->parts) {
        if (part->name == owner->name ||
            !text_starts(soname, text_format(arena, "lib%s.", part->name)))
            continue;
        declaration_error(
            libraries->diags, declaration_of_part(part), NULL,
            "the part '%s' makes %s, which would be loaded in place of %s, a library of '%s'",
            part->name, soname, library, image->name);
        diag_help(libraries->diags, "rename the part, as in '%s_%s'", owner->name, part->name);
    }
}

void outside_libraries_find(OutsideLibraries *libraries, const Image *image)
{
    ImageSpec *linked = spec_image(libraries->spec, image);
    const OutsideFiles *files = outside_find(libraries->arena, libraries->spec,
                                             &libraries->outside_files, image->link_command);
    linked->generated_inputs = files->generated;
    linked->outside_state = files->state;
    EACH (library, files->libraries) {
        check_namesake(libraries, image, library);
        if (is_vendored(libraries->spec->model, library))
            vec_push(libraries->arena, &linked->vendored, library);
    }
}
