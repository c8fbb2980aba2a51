#include "model/layout.h"

#include "base/buffer.h"
#include "base/path.h"

const char *layout_private(Arena *arena, const char *name, const char *ending)
{
    return text_format(arena, LAYOUT_PRIVATE "/work/%s.%s", name, ending);
}

// `/` becomes `@root/` and `../` becomes `@up/`. A name that itself starts with `@` gets a second.
const char *layout_object(Arena *arena, const Target *target, const char *path, const char *ending)
{
    size_t climbs = 0;
    for (; text_starts(path, "../"); path += 3)
        climbs++;
    const char *mark = path_is_absolute(path) ? "@root" : path[0] == '@' ? "@" : "";
    char *object = arena_chars(arena, sizeof LAYOUT_OBJECTS "//" + strlen(target->name) +
                                          climbs * strlen("@up/") + strlen(mark) + strlen(path) +
                                          strlen(ending));
    char *end = stpcpy(stpcpy(stpcpy(object, LAYOUT_OBJECTS "/"), target->name), "/");
    while (climbs--)
        end = stpcpy(end, "@up/");
    stpcpy(stpcpy(stpcpy(end, mark), path), ending);
    return object;
}

Vantage layout_vantage(Arena *arena, const Model *model)
{
    const char *inside = path_below(model->source_dir, model->build_dir);
    const char *way =
        inside ? path_relative(arena, model->build_dir, model->source_dir) : model->source_dir;
    return (Vantage){text_concat(arena, way, "/"), inside ? inside : model->build_dir};
}

const char *layout_from_build(Arena *arena, Vantage vantage, const char *path)
{
    const char *product = path_below(vantage.build_dir, path);
    return product ? product : path_join(arena, vantage.to_sources, path);
}
