// Each walk takes dependencies last to first, and records one after all that it passes on. So
// its result has dependencies first; reversed, it keeps the manifest's order wherever it can.
#include "manifest/usage.h"

typedef enum {
    FOR_COMPILING,
    FOR_LINKING,   // a static library passes on its private dependencies too
    FOR_ARCHIVING, // nothing is linked yet, so only the nearest images count
} Purpose;

typedef struct {
    Arena *arena;
    Walker *walker;
    Purpose purpose;
    Usages usages;
    Images images;
} UsageWalk;

Walker usage_walker(Arena *arena, const Spec *spec)
{
    return (Walker){.spec = spec,
                    .target_marks = NEW_ARRAY(arena, unsigned, spec->targets.count),
                    .whole_marks = NEW_ARRAY(arena, unsigned, spec->targets.count),
                    .image_marks = NEW_ARRAY(arena, unsigned, spec->images.count)};
}

static bool first_visit(const Walker *walker, unsigned *mark)
{
    bool first = *mark != walker->walk;
    *mark = walker->walk;
    return first;
}

static UsageWalk start_walk(Arena *arena, Walker *walker, Purpose purpose, const Target *origin)
{
    walker->walk++;
    first_visit(walker, &walker->target_marks[origin->index]);
    return (UsageWalk){.arena = arena, .walker = walker, .purpose = purpose};
}

static void visit(UsageWalk *walk, Dependency dependency);

static void take(UsageWalk *walk, const Usage *usage)
{
    for (size_t i = usage->deps.count; i--;)
        visit(walk, usage->deps.items[i]);
    vec_push(walk->arena, &walk->usages, usage);
}

static void take_private(UsageWalk *walk, const Target *target, Parts parts)
{
    take(walk, &spec_target(walk->walker->spec, target)->own);
    for (size_t i = parts.count; i--;)
        take(walk, &spec_part(walk->walker->spec, parts.items[i])->usage);
}

static void visit(UsageWalk *walk, Dependency dependency)
{
    Walker *walker = walk->walker;
    const Target *target = dependency.target;
    bool passes_on = walk->purpose != FOR_ARCHIVING || target->kind == KIND_INTERFACE;
    if (passes_on && first_visit(walker, &walker->target_marks[target->index])) {
        take(walk, &spec_target(walker->spec, target)->shared);
        if (walk->purpose == FOR_LINKING && target->kind == KIND_STATIC)
            take_private(walk, target, target->parts);
    }
    if (walk->purpose == FOR_COMPILING)
        return;
    if (!dependency.part)
        walker->whole_marks[target->index] = walker->walk;
    EACH (image, target->images) {
        bool wanted = !dependency.part || dependency.part->image == image;
        if (wanted && first_visit(walker, &walker->image_marks[image->index]))
            vec_push(walk->arena, &walk->images, image);
    }
}

Usages usage_for_compiling(Arena *arena, Walker *walker, const Part *part)
{
    const TargetSpec *target = spec_target(walker->spec, part->target);
    const Usage *own[] = {&target->shared, &target->own, &spec_part(walker->spec, part)->usage};
    UsageWalk walk = start_walk(arena, walker, FOR_COMPILING, part->target);
    vec_push(arena, &walk.usages, target->project);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        for (size_t j = own[i]->deps.count; j--;)
            visit(&walk, own[i]->deps.items[j]);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        vec_push(arena, &walk.usages, own[i]);
    return walk.usages;
}

Usages usage_for_dependents(Arena *arena, Walker *walker, Target *target)
{
    UsageWalk walk = start_walk(arena, walker, FOR_COMPILING, target);
    vec_push(arena, &walk.usages, spec_target(walker->spec, target)->project);
    take(&walk, &spec_target(walker->spec, target)->shared);
    return walk.usages;
}

static void mark_declared(Walker *walker, Image *image)
{
    walker->walk++;
    EACH (part, image->parts)
        EACH (need, spec_part(walker->spec, part)->needs)
            if (need->image)
                first_visit(walker, &walker->image_marks[need->image->index]);
    EACH_REF (link, image->links)
        link->declared = walker->image_marks[link->image->index] == walker->walk;
}

static void mark_private(Arena *scratch, Walker *walker, Image *image)
{
    UsageWalk walk = start_walk(scratch, walker, FOR_LINKING, image->target);
    take(&walk, &spec_target(walker->spec, image->target)->shared);
    EACH_REF (link, image->links)
        link->is_private = link->image->target != image->target &&
                           walker->image_marks[link->image->index] != walker->walk;
}

Usages usage_for_linking(Arena *scratch, Arena *arena, Walker *walker, Image *image)
{
    UsageWalk walk = start_walk(
        scratch, walker, image->kind == KIND_STATIC ? FOR_ARCHIVING : FOR_LINKING, image->target);
    first_visit(walker, &walker->image_marks[image->index]);
    vec_push(scratch, &walk.usages, spec_target(walker->spec, image->target)->project);
    take(&walk, &spec_target(walker->spec, image->target)->shared);
    take_private(&walk, image->target, image->parts);

    for (size_t i = walk.images.count; i--;) {
        const Target *library = walk.images.items[i]->target;
        bool is_whole = walker->whole_marks[library->index] == walker->walk;
        vec_push(arena, &image->links,
                 (Link){.image = walk.images.items[i],
                        .by_umbrella = is_whole && library->umbrella,
                        .group = 1});
    }
    mark_declared(walker, image);
    if (image->kind == KIND_SHARED && image->target->headers.count)
        mark_private(scratch, walker, image);
    Usages own_first = {0};
    for (size_t i = walk.usages.count; i--;)
        vec_push(scratch, &own_first, walk.usages.items[i]);
    return own_first;
}
