#include "check/startup.h"

#include "check/relations.h"

// Following a call into another object means reading that object, so the walk is kept short.
enum { MOST_HOPS = 4, MOST_DOUBTFUL_HOPS = 1 };

// All that one initialiser does to one variable.
typedef struct {
    const Initializer *by;
    bool reads, surely_reads, writes, constructs;
} Access;

typedef struct {
    Dependence identity; // without its writer and reader
    VEC(Access) accesses;
} Variable;

// A function that an initialiser reaches.
typedef struct {
    const Node *node;
    const Unit *unit;
    const Routine *routine;
    unsigned hops_left;
    bool is_certain;
    bool is_read; // the routine comes from the object itself, and not from its summary
} Frame;

typedef struct {
    Arena *arena;
    const Graph *graph;
    Map known, read; // by object: a Map of the routines in its summary, and of all of them
    Map by_key;
    VEC(Variable *) variables;
} Analysis;

// A summary lists only what its own initialisers reach. Failing to read more only ends the walk.
static Routines read_routines(const Analysis *analysis, const Unit *unit)
{
    Arena *arena = analysis->arena;
    Objects objects = {0};
    ReadOptions options = {
        .arch = unit->object->arch, .member = unit->object->member, .all_routines = true};
    object_read_with(arena, unit_file(arena, analysis->graph, unit), options, &objects,
                     &(Diags){.arena = arena});
    return objects.count == 1 ? objects.items->behaviour.routines : (Routines){0};
}

static const Routine *find_routine(Analysis *analysis, const Unit *unit, const char *name,
                                   bool may_read)
{
    Arena *arena = analysis->arena;
    Map *objects = may_read ? &analysis->read : &analysis->known;
    char key[2 * sizeof(void *) + sizeof "0x"];
    snprintf(key, sizeof key, "%p", (const void *)unit->object);
    Map *by_name = map_get(objects, key);
    if (!by_name) {
        by_name = NEW(arena, Map);
        Routines routines =
            may_read ? read_routines(analysis, unit) : unit->object->behaviour.routines;
        EACH_REF (routine, routines)
            map_put(arena, by_name, routine->name, routine);
        map_put(arena, objects, text_copy(arena, key), by_name);
    }
    return map_get(by_name, name);
}

// The frame has no routine if the callee is out of reach.
static Frame enter(Analysis *analysis, Frame frame, const Effect *call)
{
    frame.is_certain &= call->is_certain;
    if (!frame.is_certain && frame.hops_left > MOST_DOUBTFUL_HOPS)
        frame.hops_left = MOST_DOUBTFUL_HOPS;
    frame.routine = find_routine(analysis, frame.unit, call->name, frame.is_read);
    const Definition *callee = frame.routine || call->is_local || !frame.hops_left
                                   ? NULL
                                   : node_resolve(analysis->graph, frame.node, call->name);
    if (!callee)
        return frame;
    return (Frame){callee->node,
                   callee->unit,
                   find_routine(analysis, callee->unit, call->name, true),
                   frame.hops_left - 1,
                   frame.is_certain,
                   .is_read = true};
}

// NULL for one that the project does not define.
static Variable *variable_of(Analysis *analysis, Arena *scratch, const Frame *frame,
                             const Effect *effect)
{
    const Definition *definition =
        effect->is_local ? NULL : node_resolve(analysis->graph, frame->node, effect->name);
    if (!effect->is_local && (!definition || !(definition->flags & SYMBOL_WRITABLE)))
        return NULL;
    const Node *node = definition ? definition->node : frame->node;
    const Unit *holder = definition ? definition->unit : frame->unit;
    const char *key =
        text_format(scratch, "%zu %p %s", node->index, (const void *)holder, effect->name);
    Variable *variable = map_get(&analysis->by_key, key);
    if (!variable) {
        variable = NEW(analysis->arena, Variable);
        variable->identity = (Dependence){NULL, NULL, effect->name, holder, definition};
        map_put(analysis->arena, &analysis->by_key, text_copy(analysis->arena, key), variable);
        vec_push(analysis->arena, &analysis->variables, variable);
    }
    return variable;
}

static void note_access(Arena *arena, Variable *variable, const Initializer *by, EffectKind kind,
                        bool is_certain)
{
    if (!variable->accesses.count || vec_last(variable->accesses).by != by)
        vec_push(arena, &variable->accesses, (Access){.by = by});
    Access *access = &vec_last(variable->accesses);
    access->reads |= kind == EFFECT_READ;
    access->surely_reads |= kind == EFFECT_READ && is_certain;
    access->writes |= kind != EFFECT_READ;
    access->constructs |= kind == EFFECT_CONSTRUCT;
}

static void walk(Analysis *analysis, const Initializer *initializer)
{
    Arena scratch = {0};
    Map seen = {0};
    VEC(Frame) frames = {0};
    const Unit *unit = initializer->unit;
    EACH_REF (routine, unit->object->behaviour.routines)
        if (routine->priority == initializer->priority)
            vec_push(&scratch, &frames,
                     (Frame){initializer->node, unit, routine, MOST_HOPS, true, .is_read = false});
    for (size_t i = 0; i < frames.count; i++) {
        Frame frame = frames.items[i];
        EACH_REF (effect, frame.routine->effects) {
            if (effect->kind != EFFECT_CALL) {
                Variable *variable = variable_of(analysis, &scratch, &frame, effect);
                if (variable)
                    note_access(analysis->arena, variable, initializer, effect->kind,
                                frame.is_certain && effect->is_certain);
                continue;
            }
            Frame callee = enter(analysis, frame, effect);
            if (callee.routine &&
                map_add(&scratch, &seen,
                        text_format(&scratch, "%p %d", (const void *)callee.routine,
                                    callee.is_certain)))
                vec_push(&scratch, &frames, callee);
        }
    }
    arena_free(&scratch);
}

// The one that gives the variable its value: its only constructor, or else its only writer, if that
// does not look first. NULL if there is none.
static const Access *find_writer(const Variable *variable)
{
    const Access *constructor = NULL, *writer = NULL;
    size_t constructors = 0, writers = 0;
    EACH_REF (access, variable->accesses) {
        constructor = access->constructs ? access : constructor;
        writer = access->writes ? access : writer;
        constructors += access->constructs;
        writers += access->writes;
    }
    if (constructors)
        return constructors == 1 ? constructor : NULL;
    return writers == 1 && !writer->reads ? writer : NULL;
}

// A unit's routines of one priority are one initialiser, since nothing can come between them.
static Initializers list_initializers(Arena *arena, const Graph *graph)
{
    Initializers all = {0};
    EACH (node, graph->nodes) {
        for (size_t i = 0; !node->is_archive && i < node->units.count; i++) {
            const Unit *unit = node->units.items[i];
            size_t first = all.count;
            EACH_REF (routine, unit->object->behaviour.routines) {
                Initializers own = {first < all.count ? &all.items[first] : NULL, all.count - first,
                                    0};
                if (routine->priority && !vec_any(own, other, other.priority == routine->priority))
                    vec_push(arena, &all, (Initializer){node, unit, routine->priority, i});
            }
        }
    }
    return all;
}

Startup startup_analyse(Arena *arena, const Graph *graph)
{
    Startup startup = {.initializers = list_initializers(arena, graph)};
    Analysis analysis = {.arena = arena, .graph = graph};
    for (size_t i = 0; startup.initializers.count > 1 && i < startup.initializers.count; i++)
        walk(&analysis, &startup.initializers.items[i]);
    EACH (variable, analysis.variables) {
        const Access *writer = find_writer(variable);
        EACH_REF (access, variable->accesses) {
            if (!writer || access == writer || !access->surely_reads)
                continue;
            vec_push(arena, &startup.dependences, variable->identity);
            vec_last(startup.dependences).writer = writer->by;
            vec_last(startup.dependences).reader = access->by;
        }
    }
    return startup;
}
