#include "source/libclang.h"

#include "base/folder.h"
#include "base/path.h"
#include "base/plugin.h"
#include "base/system.h"

// Debian and Ubuntu, Fedora and openSUSE, Arch and Alpine, Gentoo, FreeBSD, a build from source.
static const char *const usual_places[] = {
    "/usr/lib/llvm-*/lib/libclang.so.1",
    "/usr/lib/*-linux-*/libclang-[0-9]*.so.*",
    "/usr/lib64/libclang.so.*",
    "/usr/lib64/llvm*/lib*/libclang.so.*",
    "/usr/lib/libclang.so.*",
    "/usr/lib/llvm*/lib/libclang.so.*",
    "/usr/lib/llvm/*/lib*/libclang.so",
    "/usr/local/llvm*/lib/libclang.so",
    "/usr/local/lib/libclang.so",
};

static Strings installed_copies(Arena *arena)
{
    Strings paths = {0};
    for (size_t i = 0; i < COUNT_OF(usual_places); i++) {
        vec_append(arena, &paths, folder_glob_versions(arena, usual_places[i]));
    }
    vec_push(arena, &paths, "libclang.so"); // wherever the loader looks
    return paths;
}

// Packagers move the library away from its headers, and then it cannot find them by itself.
static const char *find_builtin_headers(Arena *arena, void *function, const char *version)
{
    const char *path = plugin_path_of(arena, function);
    const char *number = strstr(version, "version ");
    if (!path || !number)
        return NULL;
    long major = strtol(number + strlen("version "), NULL, 10);
    const char *folder = path_folder(arena, path);
    Strings roots = STRINGS(folder, path_join(arena, folder, "../lib"), path_folder(arena, folder),
                            text_format(arena, "/usr/lib/llvm-%ld/lib", major), "/usr/lib");
    EACH (root, roots) {
        const char *pattern = text_format(arena, "%s/clang/%ld*/include/stddef.h", root, major);
        Strings found = folder_glob_versions(arena, pattern);
        if (found.count)
            return path_folder(arena, found.items[0]);
    }
    return NULL;
}

// The library is never unloaded: it leaves signal handlers behind.
static const Clang *load(Arena *arena, const char *path, const char **problem)
{
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {
#define ENTRY(name) {"clang_" #name, offsetof(Clang, name)},
        LIBCLANG_FUNCTIONS(ENTRY)
#undef ENTRY
    };
    Plugin *library = plugin_load(arena, path, problem);
    if (!library) {
        *problem = text_format(arena, "cannot load libclang: %s", *problem);
        return NULL;
    }
    Clang *clang = NEW(arena, Clang);
    void *function = NULL;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        function = plugin_find(library, functions[i].name);
        if (!function) {
            *problem = text_format(arena, "%s is not libclang 12 or later", path);
            return NULL;
        }
        memcpy((char *)clang + functions[i].offset, &function, sizeof function);
    }
    // The first index sets up global state, which threads must not race to do.
    clang->disposeIndex(clang->createIndex(0, 0));
    clang->version = libclang_text(arena, clang, clang->getClangVersion());
    clang->builtin_headers = find_builtin_headers(arena, function, clang->version);
    return clang;
}

const Clang *libclang_load(Arena *arena, const char **problem)
{
    const char *chosen = system_variable("CLEAVE_LIBCLANG");
    if (chosen && *chosen)
        return load(arena, chosen, problem);
    *problem = "libclang is not installed; install it, or name it in CLEAVE_LIBCLANG";
    Strings paths = installed_copies(arena);
    EACH (path, paths) {
        const char *reason = NULL;
        const Clang *clang = load(arena, path, &reason);
        if (clang)
            return clang;
        if (path_is_absolute(path))
            *problem = reason;
    }
    return NULL;
}

const char *libclang_text(Arena *arena, const Clang *clang, CXString string)
{
    const char *text = clang->getCString(string);
    text = text_copy(arena, text ? text : "");
    clang->disposeString(string);
    return text;
}
