#include "manifest/internals.h"

const Target *internals_library(const Spec *spec, const Target *program)
{
    const char *name = spec_target(spec, program)->internals;
    return name ? map_get(&spec->named_targets, name) : NULL;
}

static void add_usage(Arena *arena, Usage *into, const Usage *more)
{
    vec_append(arena, &into->include_dirs, more->include_dirs);
    vec_append(arena, &into->defines, more->defines);
    vec_append(arena, &into->flags, more->flags);
    for (Language language = 0; language < LANGUAGE_COUNT; language++)
        vec_append(arena, &into->language_flags[language], more->language_flags[language]);
    vec_append(arena, &into->link_flags, more->link_flags);
    vec_append(arena, &into->links, more->links);
    vec_append(arena, &into->deps, more->deps);
    vec_append(arena, &into->packages, more->packages);
}

// The program's own settings are in its one part, where they are nearer than the library's.
static void share_settings(Arena *arena, const Spec *spec, const Target *program,
                           const Target *library)
{
    TargetSpec *declared = spec_target(spec, program);
    const TargetSpec *source = spec_target(spec, library);
    Usage *nearer = &spec_part(spec, program->parts.items[0])->usage, *own = &declared->own;
    *nearer = *own;
    *own = (Usage){.view = source->shared.view};
    add_usage(arena, own, &source->shared);
    add_usage(arena, own, &source->own);
    if (library->api.define)
        vec_push(arena, &own->defines, library->api.define);
    EACH (part, library->parts) {
        add_usage(arena, own, &spec_part(spec, part)->usage);
        if (source->declares_parts && part->api.define)
            vec_push(arena, &own->defines, part->api.define);
    }
    vec_filter(&own->deps, dep, dep.target != library);
    vec_filter(&nearer->deps, dep, dep.target != library);
    vec_append(arena, &declared->generators, source->generators);
}

void internals_share_settings(Arena *arena, const Spec *spec)
{
    EACH (target, spec->model->targets) {
        const Target *library = internals_library(spec, target);
        if (library)
            share_settings(arena, spec, target, library);
    }
}

// The program links the library's objects as if they were prebuilt.
static void share_objects(Arena *arena, const Spec *spec, Image *program, const Target *library)
{
    size_t own_count = program->sources.count;
    const TargetSpec *source = spec_target(spec, library);
    for (size_t i = 0; i < source->inputs.count; i++)
        vec_push(arena, &program->sources, (Source){0});
    EACH (image, library->images) {
        EACH (shared, image->sources) {
            shared.compile = NULL;
            shared.part = program->parts.items[0];
            shared.position += own_count;
            program->sources.items[shared.position] = shared;
        }
    }
}

void internals_share_objects(Arena *arena, const Spec *spec)
{
    EACH (image, spec->model->images) {
        const Target *library = internals_library(spec, image->target);
        if (library)
            share_objects(arena, spec, image, library);
    }
}
