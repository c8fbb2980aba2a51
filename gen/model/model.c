#include "model/model.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"

Target *model_add_target(Arena *arena, Model *model, const char *name, Kind kind)
{
    Target *target = NEW(arena, Target);
    *target = (Target){.index = model->targets.count, .name = name, .kind = kind};
    vec_push(arena, &model->targets, target);
    return target;
}

Part *model_add_part(Arena *arena, Model *model, Target *target, const char *name)
{
    Part *part = NEW(arena, Part);
    *part = (Part){.index = model->parts.count, .name = name, .target = target};
    vec_push(arena, &model->parts, part);
    vec_push(arena, &target->parts, part);
    return part;
}

Image *model_add_image(Arena *arena, Model *model, Target *target, const char *name)
{
    Image *image = NEW(arena, Image);
    *image =
        (Image){.index = model->images.count, .name = name, .kind = target->kind, .target = target};
    vec_push(arena, &model->images, image);
    vec_push(arena, &target->images, image);
    return image;
}

Compile *model_add_compile(Arena *arena, Model *model, Language language)
{
    Compile *compile = NEW(arena, Compile);
    *compile = (Compile){.index = model->compiles.count, .language = language};
    vec_push(arena, &model->compiles, compile);
    return compile;
}

Target *model_find_target(const Model *model, const char *name)
{
    EACH (target, model->targets)
        if (text_equal(target->name, name))
            return target;
    return NULL;
}

Image *model_find_image(const Model *model, const char *name)
{
    EACH (image, model->images)
        if (text_equal(image->name, name))
            return image;
    return NULL;
}

Images model_closure(Arena *arena, const Model *model, Images roots)
{
    bool *reached = NEW_ARRAY(arena, bool, model->images.count);
    Images pending = {0}, closure = {0};
    vec_append(arena, &pending, roots);
    while (pending.count) {
        const Image *image = pending.items[--pending.count];
        if (reached[image->index])
            continue;
        reached[image->index] = true;
        EACH (link, image->links)
            vec_push(arena, &pending, link.image);
    }
    EACH (image, model->images)
        if (reached[image->index])
            vec_push(arena, &closure, image);
    return closure;
}

bool model_contains(const Model *model, const char *path)
{
    return (model->source_dir && path_below(model->source_dir, path)) ||
           (model->build_dir && path_below(model->build_dir, path));
}

const char *model_source_path(Arena *arena, const Model *model, const char *path)
{
    return path_join(arena, model->source_dir, path);
}

const char *model_build_path(Arena *arena, const Model *model, const char *path)
{
    return path_join(arena, model->build_dir, path);
}

Map model_input_files(Arena *arena, const Model *model)
{
    Strings paths = {0};
    vec_append(arena, &paths, model->other_inputs);
    EACH (target, model->targets)
        vec_append(arena, &paths, target->headers);
    EACH (image, model->images)
        EACH_REF (source, image->sources)
            vec_push(arena, &paths, source->path);
    Map files = {0};
    EACH (path, paths) {
        const char *real = file_real_path(arena, model_source_path(arena, model, path));
        if (real)
            map_add(arena, &files, real);
    }
    return files;
}

const char *image_describe_gaps(Arena *arena, const Image *image)
{
    enum { MOST_NAMED = 10 };
    Strings gaps = {0};
    if (image->unbuilt.count)
        vec_push(arena, &gaps,
                 text_concat(arena, "objects are missing for ",
                             strings_list(arena, image->unbuilt, MOST_NAMED)));
    if (image->stale.count)
        vec_push(arena, &gaps,
                 text_concat(arena, "objects are stale for ",
                             strings_list(arena, image->stale, MOST_NAMED)));
    return gaps.count ? text_format(arena, "%s is not fully built: %s", image->name,
                                    strings_join(arena, gaps, "; "))
                      : NULL;
}

const char *api_macro_stem(Arena *arena, const char *name)
{
    char *stem = text_restrict(arena, name, "");
    for (char *c = stem; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return isdigit((unsigned char)*stem) ? text_concat(arena, "_", stem) : stem;
}

Strings compile_command(Arena *arena, const Compile *compile, Strings more)
{
    Strings command = {0};
    vec_append(arena, &command, compile->compiler);
    vec_append(arena, &command, compile->flags);
    vec_append(arena, &command, more);
    return command;
}
