#include "manifest/layout.h"

#include "base/path.h"

bool layout_is_generated(const char *name)
{
    const char *number = text_after(name, LAYOUT_GENERATED ".");
    return number ? *number && !number[strspn(number, "0123456789")]
                  : text_equal(name, LAYOUT_GENERATED);
}

const char *layout_private(Arena *arena, const char *name, const char *ending)
{
    return strings_join(arena, STRINGS(LAYOUT_PRIVATE "/work/", name, ".", ending), "");
}

const char *layout_object_folder(Arena *arena, const Target *target)
{
    return text_concat(arena, LAYOUT_OBJECTS "/", target->name);
}

// A leading `/` becomes `@root/`, and a leading `@` gets a second.
const char *layout_object(Arena *arena, const char *folder, const char *path, const char *ending)
{
    if (path_is_absolute(path) || path[0] == '@')
        path = text_concat(arena, path[0] == '@' ? "@" : "@root", path);
    size_t head = strlen(folder), middle = strlen(path), tail = strlen(ending) + 1;
    char *object = arena_chars(arena, head + 1 + middle + tail);
    char *slash = mempcpy(object, folder, head);
    *slash = '/';
    memcpy(mempcpy(slash + 1, path, middle), ending, tail);
    return object;
}

const char *layout_member(Arena *arena, size_t position, const char *name)
{
    const char *file =
        text_restrict(arena, text_format(arena, "%zu-%.100s", position, path_base(name)), ".-");
    return text_ends(file, ".o") || text_ends(file, ".obj") ? file : text_concat(arena, file, ".o");
}

BuildPaths layout_build_paths(Arena *arena, const Model *model)
{
    const char *inside = path_below(model->source_dir, model->build_dir);
    const char *way =
        inside ? path_relative(arena, model->build_dir, model->source_dir) : model->source_dir;
    return (BuildPaths){text_concat(arena, way, "/"), inside ? inside : model->build_dir};
}

const char *layout_from_build(Arena *arena, BuildPaths paths, const char *path)
{
    const char *product = path_below(paths.build_dir, path);
    if (product)
        return product;
    if (path_is_absolute(path) || path[0] == '.')
        return path_join(arena, paths.to_sources, path);
    return text_concat(arena, paths.to_sources, path);
}
