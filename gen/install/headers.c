// With public include folders `api` and `api/compat`:
//
//     api/x/core.h        include/x/core.h
//     api/compat/old.h    include/compat/old.h, and consumers also search include/compat
//     build/gen/x/ids.h   include/x/ids.h
//
// All paths here are absolute until they go below the prefix.
#include "install/headers.h"

#include "base/path.h"
#include "manifest/layout.h"

#define INCLUDE "include"

static Strings absolute(Arena *arena, const Model *model, Strings paths)
{
    Strings result = {0};
    EACH (path, paths)
        vec_push(arena, &result, model_source_path(arena, model, path));
    return result;
}

// The outermost folder that holds `path` keeps every spelling of it. But one that is named
// include/ is surely meant as a root, even beside ".".
static const char *root_among(Strings folders, const char *path)
{
    const char *root = NULL;
    EACH (folder, folders) {
        if (!path_below(folder, path))
            continue;
        if (text_equal(path_base(folder), INCLUDE))
            return folder;
        if (!root || strlen(folder) < strlen(root))
            root = folder;
    }
    return root;
}

// The folder that dependents find `path` through. A generated header goes by its output's name.
static const char *public_root(Arena *arena, const Spec *spec, const Target *library,
                               const char *path)
{
    const Product *product =
        map_get(&spec->products_by_path, path_shorten(spec->model->source_dir, path));
    if (product)
        return text_slice(arena, path, strlen(path) - strlen(product->name) - strlen("/"));
    return root_among(absolute(arena, spec->model, spec_target(spec, library)->shared.include_dirs),
                      path);
}

// For a library that names no folder for a header: those of the project and its dependencies.
static Strings inherited_folders(Arena *arena, Walker *walker, Target *library)
{
    Strings folders = {0};
    Usages usages = usage_for_dependents(arena, walker, library);
    EACH (usage, usages)
        vec_append(arena, &folders, usage->include_dirs);
    vec_append(arena, &folders, spec_target(walker->spec, library)->own.include_dirs);
    return absolute(arena, walker->spec->model, folders);
}

static const char *common_folder(Arena *arena, Strings paths)
{
    const char *common = path_folder(arena, paths.items[0]);
    EACH (path, paths)
        while (!path_below(common, path))
            common = path_folder(arena, common);
    return common;
}

static void add_header(Contents *contents, const Spec *spec, const Target *library,
                       const char *root, const char *header)
{
    const char *path = path_join(contents->arena, spec->folders.include, path_below(root, header));
    contents_add(contents, (Entry){.path = path, .owner = library, .origin = header});
}

static void add_public_headers(Contents *contents, Walker *walker, Target *library)
{
    Arena *arena = contents->arena;
    Strings headers = absolute(arena, walker->spec->model, library->headers);
    Strings inherited = {0}, rootless = {0};
    EACH (header, headers) {
        const char *root = public_root(arena, walker->spec, library, header);
        if (!root && !inherited.count)
            inherited = inherited_folders(arena, walker, library);
        if (root || (root = root_among(inherited, header)))
            add_header(contents, walker->spec, library, root, header);
        else
            vec_push(arena, &rootless, header);
    }
    const char *common = rootless.count ? common_folder(arena, rootless) : NULL;
    EACH (header, rootless)
        add_header(contents, walker->spec, library, common, header);
}

static void add_export_header(Contents *contents, const Spec *spec, const Target *library, Api api)
{
    const char *folder = model_build_path(contents->arena, spec->model, LAYOUT_HEADERS);
    if (api.header)
        add_header(contents, spec, library, folder, path_join(contents->arena, folder, api.header));
}

void headers_add(Contents *contents, Walker *walker, Target *library)
{
    add_public_headers(contents, walker, library);
    add_export_header(contents, walker->spec, library, library->api);
    if (spec_target(walker->spec, library)->declares_parts)
        EACH (part, library->parts)
            add_export_header(contents, walker->spec, library, part->api);
}

const char *headers_include_folder(Arena *arena, const Spec *spec, const Target *library,
                                   const char *folder)
{
    const Model *model = spec->model;
    const char *path = model_source_path(arena, model, folder);
    Strings headers = absolute(arena, model, library->headers);
    EACH (header, headers) {
        if (path_below(path, header)) {
            const char *below = path_below(public_root(arena, spec, library, header), path);
            return below ? path_join(arena, spec->folders.include, below) : NULL;
        }
    }
    return model_contains(model, path) ? NULL : path;
}
