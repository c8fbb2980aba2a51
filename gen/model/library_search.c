#include "model/library_search.h"

#include "base/file.h"
#include "base/path.h"

static const char *path_from(Arena *arena, const char *folder, const char *path)
{
    return path_is_absolute(path) ? path : text_format(arena, "%s/%s", folder, path);
}

// `=/lib` and `$SYSROOT/lib` are the sysroot's /lib.
static const char *expand_sysroot(const LibrarySearch *search, const char *path)
{
    const char *below = *path == '=' ? path + 1 : text_after(path, "$SYSROOT");
    return below ? text_concat(search->arena, search->sysroot, below) : path;
}

LibrarySearch library_search_start(Arena *arena, const PlatformRules *rules, const LinkLine *line,
                                   const char *folder)
{
    bool has_sysroot = line->sysroot && *line->sysroot;
    const char *root =
        has_sysroot ? file_real_path(arena, path_from(arena, folder, line->sysroot)) : NULL;
    LibrarySearch search = {arena, rules, folder,
                            .sysroot = root && !text_equal(root, "/") ? root : ""};
    library_search_add_folders(&search, line->search_folders);
    return search;
}

void library_search_add_folders(LibrarySearch *search, Strings folders)
{
    EACH (folder, folders)
        strings_add(search->arena, &search->folders,
                    path_from(search->arena, search->folder, expand_sysroot(search, folder)));
}

Strings library_search_names(const LibrarySearch *search, const LinkArgument *input)
{
    const char *name = input->value;
    Strings files = {0};
    if (input->kind != ARGUMENT_LIBRARY || *name == ':') {
        vec_push(search->arena, &files, name + (input->kind == ARGUMENT_LIBRARY));
        return files;
    }
    const char *forms = input->mode.archives_only ? "lib*.a" : search->rules->library_forms;
    files = text_split(search->arena, forms, " ");
    EACH_REF (file, files)
        *file = text_replace(search->arena, *file, "*", name);
    return files;
}

static const char *find_in(const LibrarySearch *search, const char *folder, Strings names)
{
    EACH (name, names) {
        const char *path = path_from(search->arena, folder, name);
        if (search->test ? (path = search->test(search->context, path)) != NULL
                         : file_exists(path) && !file_is_folder(path))
            return path;
    }
    return NULL;
}

const char *library_search_find(const LibrarySearch *search, const LinkArgument *input,
                                const char *here)
{
    Strings names = library_search_names(search, input);
    const char *path = input->kind == ARGUMENT_LIBRARY ? NULL : find_in(search, here, names);
    for (size_t i = 0; !path && i < search->folders.count; i++)
        path = find_in(search, search->folders.items[i], names);
    return path;
}

LinkArgument library_search_script_input(const LibrarySearch *search, const char *script,
                                         const char *name, LinkMode mode)
{
    if (text_starts(name, "-l"))
        return (LinkArgument){ARGUMENT_LIBRARY, name + strlen("-l"), .mode = mode};
    // A script that lies in the sysroot means its absolute paths to be taken from there.
    if (*search->sysroot && path_below(search->sysroot, script) && path_is_absolute(name))
        name = text_concat(search->arena, search->sysroot, name);
    return (LinkArgument){ARGUMENT_FILE, expand_sysroot(search, name), .mode = mode};
}
