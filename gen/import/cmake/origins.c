// The reverse of CMake's naming. BUILD/src/CMakeFiles/t.dir/[CONFIG/]__/lib/a_b.c.o comes
// from ../lib/a_b.c or from `../lib/a b.c`, as seen from src/ or from BUILD/src/: whichever exists.
#include "import/cmake/origins.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/path.h"
#include "source/directives.h"

#define TARGETS_FOLDER "/CMakeFiles/"

typedef struct {
    const char *build_dir, *source_dir;
} FolderPair;

bool origins_open(Arena *arena, const char *build_dir, SourceOrigins *origins, Diags *diags)
{
    const char *path = path_join(arena, build_dir, CMAKE_PACKAGE_STATE "/folders");
    const char *text = file_read(arena, path, NULL, NULL);
    Strings lines = text_split(arena, text ? text : "", "\n");
    if (lines.count < 2)
        return diag_error(diags, IN_FILE(build_dir), "this is no build that calls cleave_split");
    *origins = (SourceOrigins){lines.items[0], lines.items[1], {0}};
    for (size_t i = 0; i + 1 < lines.count; i += 2) {
        FolderPair *pair = NEW(arena, FolderPair);
        *pair = (FolderPair){lines.items[i], lines.items[i + 1]};
        const char *real = file_real_path(arena, pair->build_dir);
        if (real)
            map_put(arena, &origins->folders, real, pair);
    }
    return true;
}

static bool is_mangled_to(const char *name, const char *segment)
{
    while (*name && (*name == *segment || (*segment == '_' && strchr(" :", *name))))
        name++, segment++;
    return !*name && !*segment;
}

// Reading folders is slow, so that is done only if `is_loose`.
static const char *follow(Arena *arena, const char *folder, Strings segments, bool is_loose)
{
    if (!segments.count)
        return file_exists(folder) ? folder : NULL;
    const char *segment = text_equal(*segments.items, "__") ? ".." : *segments.items;
    Strings rest = vec_from(segments, 1);
    if (!is_loose || !strchr(segment, '_'))
        return follow(arena, path_join(arena, folder, segment), rest, is_loose);
    const char *found = NULL;
    Folder listing = folder_list(arena, folder, NULL);
    EACH (entry, listing.entries)
        if (!found && is_mangled_to(entry.name, segment))
            found = follow(arena, path_join(arena, folder, entry.name), rest, true);
    return found;
}

static const char *find_below(Arena *arena, Strings folders, Strings segments, bool is_loose)
{
    const char *found = NULL;
    // The first segment may be the configuration.
    for (size_t skipped = 0; skipped < 2 && skipped < segments.count; skipped++) {
        Strings rest = vec_from(segments, skipped);
        EACH (folder, folders)
            found = found ? found : follow(arena, folder, rest, is_loose);
    }
    return found;
}

Strings origins_of_unity(Arena *arena, const char *source)
{
    Strings members = {0};
    if (!strstr(source, ".dir/Unity/"))
        return members;
    Includes includes = directives_read(arena, lexer_open(arena, source)).includes;
    EACH (include, includes)
        vec_push(arena, &members, path_join(arena, path_folder(arena, source), include.name));
    return members;
}

const char *origins_find(Arena *arena, const SourceOrigins *origins, const char *object)
{
    for (const char *at = object; (at = strstr(at, TARGETS_FOLDER)); at++) {
        const char *real = file_real_path(arena, text_slice(arena, object, (size_t)(at - object)));
        const FolderPair *pair = real ? map_get(&origins->folders, real) : NULL;
        const char *name = strstr(at, ".dir/");
        if (!pair || !name)
            continue;
        name += strlen(".dir/");
        Strings folders = STRINGS(pair->source_dir, pair->build_dir,
                                  text_slice(arena, object, (size_t)(name - object)), "/");
        Strings segments = text_split(arena, path_with_extension(arena, name, ""), "/");
        const char *source = find_below(arena, folders, segments, false);
        source = source ? source : find_below(arena, folders, segments, true);
        if (!source)
            continue;
        Strings members = origins_of_unity(arena, source);
        return members.count ? members.items[0] : source;
    }
    return object;
}
