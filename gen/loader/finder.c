// The order is the loader's, with one addition: after the paths that the files themselves give and
// before the system's, come the other files under audit.
#include "loader/finder.h"

#include <strings.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/path.h"
#include "base/system.h"
#include "model/platform.h"
#include "obj/elf/loader_cache.h"

static const char *key_of(Arena *arena, const char *arch, const char *real_path)
{
    return text_format(arena, "%s %s", arch, real_path);
}

LibraryFinder finder_open(Arena *arena, Binaries given, Diags *diags)
{
    LibraryFinder finder = {arena, diags, .host_arch = system_arch(arena)};
    EACH (binary, given) {
        if (binary->image && !binary->is_import_library) {
            vec_push(arena, &finder.given, binary);
            map_put(arena, &finder.libraries, key_of(arena, binary->arch, binary->real_path),
                    binary);
        }
    }
    Bytes cache;
    if (file_map(arena, "/etc/ld.so.cache", &cache, NULL))
        finder.cached = loader_cache_parse(arena, cache);
    return finder;
}

bool finder_is_native(const LibraryFinder *finder, const Binary *binary)
{
    return binary->format == FORMAT_ELF && text_equal(binary->arch, finder->host_arch);
}

bool finder_answers_to(const Binary *library, const char *name)
{
    if (format_rules(library->format)->ignores_case)
        return strcasecmp(path_base(library->path), name) == 0;
    return text_equal(library->image->soname, name);
}

static Binary *try_file(LibraryFinder *finder, const Binary *user, const char *path)
{
    Arena *arena = finder->arena;
    const char *real_path = file_real_path(arena, path);
    if (!real_path)
        return NULL;
    const char *key = key_of(arena, user->arch, real_path);
    Binary *library = map_get(&finder->libraries, key);
    if (!library && (library = binary_read_library(arena, path, user, finder->diags))) {
        library->real_path = real_path;
        map_put(arena, &finder->libraries, key, library);
    }
    return library && binary_is_compatible(library, user) ? library : NULL;
}

// Not path_join: after a symbolic link, `..` is for the file system to resolve.
static Binary *try_folders(LibraryFinder *finder, const Binary *user, Strings folders,
                           const char *name)
{
    EACH (folder, folders) {
        Binary *library = try_file(finder, user, text_format(finder->arena, "%s/%s", folder, name));
        if (library)
            return library;
    }
    return NULL;
}

static Binary *try_given(const LibraryFinder *finder, const Binary *user, const char *name)
{
    EACH (library, finder->given)
        if (binary_is_compatible(library, user) && finder_answers_to(library, name))
            return library;
    EACH (library, finder->given)
        if (binary_is_compatible(library, user) &&
            text_equal(path_base(library->path), path_base(name)))
            return library;
    return NULL;
}

// The kernel resolves links to a program, but a library's origin is wherever it was found.
static const char *origin_of(Arena *arena, const Binary *binary)
{
    bool is_program = binary->image->kind == OBJECT_EXECUTABLE;
    const char *path =
        is_program || binary->format == FORMAT_MACHO ? binary->real_path : binary->path;
    size_t length = (size_t)(path_base(path) - path);
    return length ? text_slice(arena, path, length > 1 ? length - 1 : length) : ".";
}

const char *finder_fill(Arena *arena, const char *path, const char *variable, const char *value)
{
    path = text_replace(arena, path, text_format(arena, "${%s}", variable), value);
    return text_replace(arena, path, text_concat(arena, "$", variable), value);
}

Strings finder_environment_folders(Arena *arena)
{
    const char *setting = system_variable("LD_LIBRARY_PATH");
    return text_split(arena, setting ? setting : "", ":;");
}

// Fills in the variables of a path that the first of `chain` holds.
static const char *expand(Arena *arena, Binaries chain, const char *path)
{
    const Binary *owner = chain.items[0];
    const char *origin = origin_of(arena, owner);
    if (owner->format == FORMAT_MACHO) {
        path = text_replace(arena, path, "@executable_path", origin_of(arena, vec_last(chain)));
        return text_replace(arena, path, "@loader_path", origin);
    }
    path = finder_fill(arena, path, "PLATFORM", owner->arch);
    path = finder_fill(arena, path, "LIB", text_format(arena, "lib/%s-linux-gnu", owner->arch));
    return finder_fill(arena, path, "ORIGIN", origin);
}

static void add_own_path(Arena *arena, Binaries chain, Strings *folders)
{
    EACH (folder, chain.items[0]->image->search_path)
        vec_push(arena, folders, expand(arena, chain, folder));
}

static Strings inherited_folders(Arena *arena, Binaries chain)
{
    Strings folders = {0};
    for (; chain.count; chain.items++, chain.count--)
        if (chain.items[0]->image->inherited_path)
            add_own_path(arena, chain, &folders);
    return folders;
}

static Binary *find_in_system(LibraryFinder *finder, const Binary *user, const char *name)
{
    Arena *arena = finder->arena;
    Strings built_in = STRINGS(text_format(arena, "/lib/%s-linux-gnu", user->arch),
                               text_format(arena, "/usr/lib/%s-linux-gnu", user->arch),
                               text_format(arena, "/usr/%s-linux-gnu/lib", user->arch), "/lib64",
                               "/usr/lib64", "/lib", "/usr/lib");
    const Strings *cached = map_get(&finder->cached, name);
    Binary *library = NULL;
    for (size_t i = 0; cached && !library && i < cached->count; i++)
        library = try_file(finder, user, cached->items[i]);
    if (library || (library = try_folders(finder, user, built_in, name)))
        library->is_system = !library->is_given;
    return library;
}

bool finder_system_has(const char *soname)
{
    Arena scratch = {0};
    LibraryFinder finder = finder_open(&scratch, (Binaries){0}, &(Diags){.arena = &scratch});
    bool has =
        find_in_system(&finder, &(Binary){.format = FORMAT_ELF, .arch = finder.host_arch}, soname);
    arena_free(&scratch);
    return has;
}

static Binary *find_elf(LibraryFinder *finder, Binaries chain, const char *name)
{
    Arena *arena = finder->arena;
    const Binary *user = chain.items[0];
    if (strchr(name, '/')) {
        Binary *library = try_file(finder, user, expand(arena, chain, name));
        return library ? library : try_given(finder, user, name);
    }
    Strings folders = user->image->inherited_path ? inherited_folders(arena, chain) : (Strings){0};
    Strings from_environment = finder_environment_folders(arena);
    vec_append(arena, &folders, from_environment);
    if (!user->image->inherited_path)
        add_own_path(arena, chain, &folders);
    Binary *library = try_folders(finder, user, folders, name);
    library = library ? library : try_given(finder, user, name);
    return library ? library : find_in_system(finder, user, name);
}

static Binary *find_macho(LibraryFinder *finder, Binaries chain, const char *name)
{
    const Binary *user = chain.items[0];
    const char *rest = text_after(name, "@rpath/");
    Binary *library = rest
                          ? try_folders(finder, user, inherited_folders(finder->arena, chain), rest)
                          : try_file(finder, user, expand(finder->arena, chain, name));
    return library ? library : try_given(finder, user, name);
}

// Windows looks beside the program, and ignores case.
static Binary *find_pe(LibraryFinder *finder, Binaries chain, const char *name)
{
    const Binary *user = chain.items[0];
    const char *origin = origin_of(finder->arena, vec_last(chain));
    Binary *library = NULL;
    Folder folder = folder_list(finder->arena, origin, NULL);
    EACH (entry, folder.entries)
        if (!library && strcasecmp(entry.name, name) == 0)
            library = try_folders(finder, user, STRINGS(origin), entry.name);
    return library ? library : try_given(finder, user, name);
}

Binary *finder_find(LibraryFinder *finder, Binaries chain, const char *name)
{
    Format format = chain.items[0]->format;
    return format == FORMAT_ELF     ? find_elf(finder, chain, name)
           : format == FORMAT_MACHO ? find_macho(finder, chain, name)
                                    : find_pe(finder, chain, name);
}

const char *finder_find_near(Arena *arena, const Object *library, const char *name)
{
    const char *real_path = file_real_path(arena, library->path);
    Binary *user = &(Binary){.path = real_path,
                             .real_path = real_path,
                             .format = library->format,
                             .arch = library->arch,
                             .image = library};
    Strings folders = {0};
    vec_push(arena, &folders, origin_of(arena, user));
    EACH (folder, library->search_path)
        if (*folder == '$' || text_starts(folder, "@loader_path"))
            vec_push(arena, &folders, expand(arena, (Binaries){&user, 1, 0}, folder));
    EACH (folder, folders) {
        const char *path = path_join(arena, folder, path_base(name));
        if (file_exists(path))
            return path;
    }
    return NULL;
}
