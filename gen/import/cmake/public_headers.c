// A header is public if the project installs it. In a project that installs none, it is public if
// it lies in a folder named `include`, or if it uses the library's export macro and some other
// target includes it. It belongs to the libraries that include it without inheriting it from a
// dependency; one that nothing includes belongs to the first library that has it on its path.
#include <dirent.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "import/cmake/import.h"

typedef VEC(Imported *) Libraries;

static bool is_header(const char *path)
{
    return strings_contain(STRINGS(".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".cuh"),
                           path_extension(path));
}

// Links to folders are not followed, so that a loop of them cannot trap the walk.
static void list_headers(Arena *arena, const char *path, Strings *headers)
{
    DIR *listing = opendir(path);
    if (!listing) {
        if (is_header(path) && file_exists(path))
            vec_push(arena, headers, path);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.' && (entry->d_type != DT_LNK || is_header(entry->d_name)))
            list_headers(arena, path_join(arena, path, entry->d_name), headers);
    closedir(listing);
}

static bool is_used_outside(const Import *import, const Imported *library, const char *path)
{
    for (size_t i = 0; i < import->codemodel.targets.count; i++) {
        const Imported *other = &import->targets[i];
        if (other != library && other->image && map_get(&other->includes, path))
            return true;
    }
    return false;
}

static bool mentions(const char *path, const char *macro)
{
    Arena scratch = {0};
    const char *text = file_read(&scratch, path, NULL, NULL);
    bool found = text && strstr(text, macro);
    arena_free(&scratch);
    return found;
}

static void list_likely_headers(Import *import, const Imported *library, Strings *headers)
{
    EACH (folder, library->include_dirs)
        if (import_owns(import, folder) && text_equal(path_base(folder), "include"))
            list_headers(import->arena, folder, headers);
    const char *macro = library->image->target->api.macro;
    EACH (input, library->included)
        if (macro && is_header(input->path) && is_used_outside(import, library, input->path) &&
            mentions(input->path, macro))
            vec_push(import->arena, headers, input->path);
}

static Strings list_public_headers(Import *import, Libraries libraries)
{
    Strings headers = {0};
    EACH (path, import->codemodel.installed)
        list_headers(import->arena, path, &headers);
    if (!headers.count)
        EACH (library, libraries)
            list_likely_headers(import, library, &headers);
    strings_sort_unique(&headers);
    return headers;
}

static void give_header(Import *import, const Imported *library, const char *header)
{
    if (library->image->kind == KIND_SHARED)
        vec_push(import->arena, &library->image->target->headers,
                 import_source_path(import, header));
}

static void assign_header(Import *import, Libraries libraries, const char *header)
{
    bool included = false;
    EACH (library, libraries) {
        if (!map_get(&library->includes, header))
            continue;
        included = true;
        if (!import_inherits(import, library, header))
            give_header(import, library, header);
    }
    EACH (library, libraries) {
        if (!included && library->image->kind == KIND_SHARED &&
            import_lies_in(library->include_dirs, header)) {
            give_header(import, library, header);
            return;
        }
    }
}

// A dependent compiles the headers as the library does, but for the define that exports.
static void add_header_compile(Import *import, Target *target, const Compile *own)
{
    Arena *arena = import->arena;
    Compile *compile = model_add_compile(arena, import->model, own->language);
    compile->compiler = own->compiler;
    compile->folder = own->folder;
    const char *exporting = text_concat(arena, "-D", target->api.define ? target->api.define : "");
    EACH (flag, own->flags) {
        const char *rest = target->api.define ? text_after(flag, exporting) : NULL;
        if (!rest || (*rest && *rest != '='))
            vec_push(arena, &compile->flags, flag);
    }
    target->header_compiles[own->language] = compile;
}

static Strings match_headers(Import *import, const char *glob)
{
    Arena *arena = import->arena;
    const char *pattern = path_join(arena, import->source_dir, glob);
    const char *root = pattern;
    while (glob_has_wildcard(root))
        root = path_folder(arena, root);
    Strings below = {0}, matched = {0};
    list_headers(arena, root, &below);
    EACH (path, below)
        if (root == pattern || glob_match(pattern, path))
            vec_push(arena, &matched, import_source_path(import, path));
    return matched;
}

static bool apply_chosen(Import *import, Strings chosen)
{
    Map replaced = {0};
    EACH (text, chosen) {
        const char *glob;
        Target *target = import_override(import, "--headers", text, &glob);
        if (!target)
            return false;
        if (map_add(import->arena, &replaced, target->name))
            target->headers.count = 0;
        if (!*glob)
            continue;
        Strings matched = match_headers(import, glob);
        if (!matched.count)
            return diag_error(import->diags, NOWHERE, "--headers %s: no header in %s matches", text,
                              import->source_dir);
        vec_append(import->arena, &target->headers, matched);
        strings_sort_unique(&target->headers);
    }
    return true;
}

bool import_public_headers(Import *import, Strings chosen)
{
    Libraries libraries = {0};
    EACH (image, import->model->images)
        if (image->kind == KIND_SHARED || image->kind == KIND_STATIC)
            vec_push(import->arena, &libraries, import->by_image.items[image->index]);

    Strings headers = list_public_headers(import, libraries);
    EACH (header, headers)
        assign_header(import, libraries, header);
    if (!apply_chosen(import, chosen))
        return false;

    EACH (imported, import->by_image) {
        Target *target = imported->image->target;
        EACH (unit, imported->units)
            if (target->headers.count && unit->compile &&
                !target->header_compiles[unit->compile->language])
                add_header_compile(import, target, unit->compile);
    }
    return true;
}
