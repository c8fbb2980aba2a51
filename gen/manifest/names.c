#include "manifest/names.h"

const char *names_anchor(Arena *arena, const char *name)
{
    return text_concat(arena, ANCHOR_PREFIX, text_restrict(arena, name, ""));
}

static void resolve_deps(Arena *arena, const Spec *spec, Usage *usage)
{
    EACH (name, usage->dep_names) {
        Part *part = map_get(&spec->named_parts, name);
        Target *target = part ? part->target : map_get(&spec->named_targets, name);
        if (target && target_is_library(target))
            vec_push(arena, &usage->deps, (Dependency){target, part});
    }
}

// A generator's inputs were made by earlier ones, so its producers are complete by its turn.
static void resolve_tools(Arena *arena, const Spec *spec, Generator *generator)
{
    Map seen = {0};
    EACH (producer, generator->producers)
        EACH (tool, producer->tools)
            vec_push(arena, &generator->tool_names, tool->name);
    EACH (name, generator->tool_names) {
        Target *tool = map_get(&spec->named_targets, name);
        if (tool && tool->kind == KIND_EXECUTABLE && map_add(arena, &seen, name))
            vec_push(arena, &generator->tools, tool);
    }
}

void names_resolve(Arena *arena, Spec *spec)
{
    const Model *model = spec->model;
    EACH (target, model->targets)
        map_put(arena, &spec->named_targets, target->name, target);
    EACH (part, model->parts)
        if (spec_target(spec, part->target)->declares_parts)
            map_put(arena, &spec->named_parts, part->name, part);

    EACH (project, spec->projects)
        resolve_deps(arena, spec, project);
    EACH (target, spec->targets) {
        resolve_deps(arena, spec, &target->own);
        resolve_deps(arena, spec, &target->shared);
    }
    EACH (part, model->parts) {
        Usage *usage = &spec_part(spec, part)->usage;
        resolve_deps(arena, spec, usage);
        // The splitter works out which siblings an automatic part needs.
        if (part->target->boundary == BOUNDARY_AUTOMATIC)
            vec_filter(&usage->deps, dep, !dep.part || dep.target != part->target);
    }
    EACH (generator, spec->generators)
        resolve_tools(arena, spec, generator);
}
