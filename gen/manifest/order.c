// One depth-first search runs over "units": a part by itself, or all the parts of a merged library.
// With nothing merged it finds the cycles that the manifest declares. With this configuration's
// merges it gives the order. With every switch set to merge, it warns of a flip that would fail.
#include "manifest/order.h"

#include "base/buffer.h"
#include "manifest/declaration.h"

// Keeps every walk over dependencies, here and in Ninja, well within the stack.
enum { DEEPEST_CHAIN = 20000 };

typedef enum { MERGE_NOTHING, MERGE_AS_BUILT, MERGE_ALL_SWITCHABLE } Merging;
typedef enum { UNSEEN, OPEN, CLOSED } VisitState;

typedef struct {
    Arena *arena;
    const Spec *spec;
    Diags *diags;
    Merging merging;
    VisitState *marks; // by the index of a unit's first part, as are the heights
    unsigned *heights; // the longest chain below a unit
    Parts path;        // the first part of each open unit
    Parts order;
    bool too_deep;
} PartSorter;

static void add_needs(Arena *arena, Parts *needs, Dependencies deps)
{
    EACH (dep, deps) {
        if (dep.part)
            vec_push(arena, needs, dep.part);
        else
            vec_append(arena, needs, dep.target->parts);
    }
}

static void gather_needs(Arena *arena, const Spec *spec, const Part *part)
{
    const TargetSpec *target = spec_target(spec, part->target);
    PartSpec *declared = spec_part(spec, part);
    declared->needs.count = 0;
    add_needs(arena, &declared->needs, declared->usage.deps);
    add_needs(arena, &declared->needs, target->own.deps);
    add_needs(arena, &declared->needs, target->shared.deps);
}

// The project's `deps` go to every target but those that they themselves need.
static void share_project_deps(Arena *arena, const Spec *spec, const Usage *project)
{
    bool *below = NEW_ARRAY(arena, bool, spec->targets.count);
    Parts pending = {0};
    add_needs(arena, &pending, project->deps);
    while (pending.count) {
        const Target *target = pending.items[--pending.count]->target;
        if (below[target->index])
            continue;
        below[target->index] = true;
        EACH (part, target->parts) {
            gather_needs(arena, spec, part);
            vec_append(arena, &pending, spec_part(spec, part)->needs);
        }
        EACH (generator, spec_target(spec, target)->generators)
            EACH (tool, generator->tools)
                vec_append(arena, &pending, tool->parts);
    }
    EACH (target, spec->model->targets) {
        TargetSpec *declared = spec_target(spec, target);
        if (below[target->index] || declared->project != project)
            continue;
        EACH (dep, project->deps)
            if (!text_equal(dep.target->name, declared->internals))
                vec_push(arena, &declared->own.deps, dep);
    }
}

static bool is_merged(const PartSorter *sorter, const Target *target)
{
    const TargetSpec *declared = spec_target(sorter->spec, target);
    if (sorter->merging == MERGE_NOTHING || !declared->declares_parts)
        return false;
    return !declared->split || (sorter->merging == MERGE_ALL_SWITCHABLE && declared->switchable);
}

static Parts unit_of(const PartSorter *sorter, const Part *part)
{
    if (is_merged(sorter, part->target))
        return part->target->parts;
    return (Parts){&sorter->spec->model->parts.items[part->index], 1, 0};
}

static const char *unit_name(const PartSorter *sorter, const Part *part)
{
    return is_merged(sorter, part->target) ? part->target->name : part->name;
}

// The open units from `start` on form a cycle.
static void report_cycle(const PartSorter *sorter, const Part *start, bool through_tool)
{
    Buffer cycle = {.arena = sorter->arena};
    const Target *merged = NULL;
    const Part *last = start;
    EACH (part, sorter->path) {
        if (!cycle.size && part != start)
            continue;
        last = part;
        buffer_printf(&cycle, "%s -> ", unit_name(sorter, part));
        if (is_merged(sorter, part->target))
            merged = part->target;
    }
    buffer_add(&cycle, unit_name(sorter, start));

    if (!merged) {
        declaration_error(sorter->diags, declaration_of_part(last), start->name,
                          "dependency cycle: %s", buffer_text(&cycle));
        if (through_tool)
            diag_note(sorter->diags, "'%s' is a tool that must be built to generate files for '%s'",
                      start->name, last->name);
        return;
    }
    if (sorter->merging == MERGE_AS_BUILT)
        declaration_error(sorter->diags, declaration_of_target(merged), "split",
                          "merging the parts of '%s' makes a dependency cycle: %s", merged->name,
                          buffer_text(&cycle));
    else
        declaration_warning(
            sorter->diags, declaration_of_target(merged), "split",
            "'%s' builds only while split: merging would make a dependency cycle, %s", merged->name,
            buffer_text(&cycle));
    diag_help(sorter->diags,
              "make the library in between a part too, or move the code that needs it");
}

static unsigned visit(PartSorter *sorter, const Part *part, bool as_tool);

static unsigned visit_below(PartSorter *sorter, const Part *part)
{
    unsigned height = 0;
    EACH (need, spec_part(sorter->spec, part)->needs) {
        bool internal = need->target == part->target && is_merged(sorter, part->target);
        unsigned below = internal ? 0 : visit(sorter, need, false);
        height = below > height ? below : height;
    }
    EACH (generator, spec_target(sorter->spec, part->target)->generators)
        EACH (tool, generator->tools)
            visit(sorter, tool->parts.items[0], true);
    return height;
}

// Returns the length of the longest chain that starts at the part's unit.
static unsigned visit(PartSorter *sorter, const Part *part, bool as_tool)
{
    Parts unit = unit_of(sorter, part);
    Part *first = unit.items[0];
    unsigned *height = &sorter->heights[first->index];
    if (sorter->marks[first->index] == OPEN)
        report_cycle(sorter, first, as_tool);
    if (sorter->marks[first->index] != UNSEEN || sorter->too_deep)
        return *height;

    sorter->marks[first->index] = OPEN;
    vec_push(sorter->arena, &sorter->path, first);
    for (size_t i = 0; i < unit.count && sorter->path.count <= DEEPEST_CHAIN; i++) {
        unsigned through = visit_below(sorter, unit.items[i]) + 1;
        *height = through > *height ? through : *height;
    }
    if (!sorter->too_deep && (sorter->path.count > DEEPEST_CHAIN || *height > DEEPEST_CHAIN)) {
        sorter->too_deep = true;
        declaration_error(sorter->diags, declaration_of_part(first), NULL,
                          "dependencies here are more than %d deep, which is the limit",
                          DEEPEST_CHAIN);
    }
    sorter->path.count--;
    sorter->marks[first->index] = CLOSED;
    vec_append(sorter->arena, &sorter->order, unit);
    return *height;
}

static bool sort_units(Arena *arena, const Spec *spec, Merging merging, Parts *order, Diags *diags)
{
    size_t errors = diags->errors, count = spec->parts.count;
    PartSorter sorter = {.arena = arena,
                         .spec = spec,
                         .diags = diags,
                         .merging = merging,
                         .marks = NEW_ARRAY(arena, VisitState, count),
                         .heights = NEW_ARRAY(arena, unsigned, count)};
    EACH (part, spec->model->parts)
        visit(&sorter, part, false);
    if (order)
        *order = sorter.order;
    return diags->errors == errors;
}

bool order_parts(Arena *arena, Spec *spec, Parts *order, Diags *diags)
{
    EACH (project, spec->projects)
        share_project_deps(arena, spec, project);
    EACH (part, spec->model->parts)
        gather_needs(arena, spec, part);
    return sort_units(arena, spec, MERGE_NOTHING, NULL, diags) &&
           sort_units(arena, spec, MERGE_AS_BUILT, order, diags) &&
           sort_units(arena, spec, MERGE_ALL_SWITCHABLE, NULL, diags);
}
