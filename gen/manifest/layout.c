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

// A leading `/` becomes `@root/`, and a leading `@` gets a second.
const char *layout_object(Arena *arena, const Target *target, const char *path, const char *ending)
{
    const char *mark = path_is_absolute(path) ? "/@root" : path[0] == '@' ? "/@" : "/";
    char *object = arena_chars(arena, sizeof LAYOUT_OBJECTS "/" + strlen(target->name) +
                                          strlen(mark) + strlen(path) + strlen(ending));
    char *end = stpcpy(stpcpy(object, LAYOUT_OBJECTS "/"), target->name);
    stpcpy(stpcpy(stpcpy(end, mark), path), ending);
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
