#include "check/startup.h"

#include "check/relations.h"
#include "obj/runtime.h"

// Following a call into another object means reading that object, so the walk is kept short.
enum { MOST_HOPS = 4, MOST_DOUBTFUL_HOPS = 1 };

typedef struct {
    Dependence identity; // without its writer and reader
    Accesses accesses;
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

typedef VEC(Frame) Frames;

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
        variable->identity = (Dependence){.variable = effect->name, holder, definition};
        map_put(analysis->arena, &analysis->by_key, text_copy(analysis->arena, key), variable);
        vec_push(analysis->arena, &analysis->variables, variable);
    }
    return variable;
}

static void note_access(Arena *arena, Accesses *accesses, const Initializer *by, EffectKind kind,
                        bool is_certain)
{
    if (!accesses->count || vec_last(*accesses).by != by)
        vec_push(arena, accesses, (Access){.by = by});
    Access *access = &vec_last(*accesses);
    access->reads |= kind == EFFECT_READ;
    access->surely_reads |= kind == EFFECT_READ && is_certain;
    access->writes |= kind != EFFECT_READ;
    access->constructs |= kind == EFFECT_CONSTRUCT;
}

static void walk(Analysis *analysis, const Initializer *initializer)
{
    Arena scratch = {0};
    Map seen = {0};
    Frames frames = {0};
    const Unit *unit = initializer->unit;
    EACH_REF (routine, unit->object->behaviour.routines)
        if (routine->priority == initializer->priority)
            vec_push(&scratch, &frames,
                     (Frame){initializer->node, unit, routine, MOST_HOPS, true, .is_read = false});
    for (size_t i = 0; i < frames.count; i++) {
        Frame frame = frames.items[i];
        EACH_REF (effect, frame.routine->effects) {
            if (effect->kind == EFFECT_RUNTIME || effect->kind == EFFECT_AT_EXIT)
                continue;
            if (effect->kind != EFFECT_CALL) {
                Variable *variable = variable_of(analysis, &scratch, &frame, effect);
                if (!variable)
                    continue;
                bool is_certain = frame.is_certain && effect->is_certain;
                note_access(analysis->arena, &variable->accesses, initializer, effect->kind,
                            is_certain);
                vec_last(variable->accesses).reads_untested |= is_certain && !effect->is_tested;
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

static unsigned priority_of(const Routine *routine, bool finalizes)
{
    return finalizes ? routine->exit_priority : routine->priority;
}

// A unit's routines of one priority are one initialiser, since nothing can come between them.
static Initializers list_initializers(Arena *arena, const Graph *graph, bool finalizes)
{
    Initializers all = {0};
    bool is_reversed = model_rules(graph->model)->starts_last_first;
    EACH (node, graph->nodes) {
        for (size_t i = 0; !node->is_archive && i < node->units.count; i++) {
            const Unit *unit = node->units.items[i];
            size_t first = all.count;
            EACH_REF (routine, unit->object->behaviour.routines) {
                Initializers own = {first < all.count ? &all.items[first] : NULL, all.count - first,
                                    0};
                unsigned priority = priority_of(routine, finalizes);
                if (priority && !vec_any(own, other, other.priority == priority))
                    vec_push(arena, &all,
                             (Initializer){node, unit, priority, i, is_reversed, finalizes});
            }
        }
    }
    return all;
}

static Startup analyse(Analysis *analysis)
{
    Arena *arena = analysis->arena;
    Startup startup = {.initializers = list_initializers(arena, analysis->graph, false)};
    for (size_t i = 0; startup.initializers.count > 1 && i < startup.initializers.count; i++)
        walk(analysis, &startup.initializers.items[i]);
    EACH (variable, analysis->variables) {
        const Access *writer = find_writer(variable);
        EACH_REF (access, variable->accesses) {
            if (!writer || access == writer || !access->surely_reads)
                continue;
            vec_push(arena, &startup.dependences, variable->identity);
            vec_last(startup.dependences).writer = writer->by;
            vec_last(startup.dependences).reader = access->by;
            // An optimiser makes a private flag's assignment look like its construction.
            vec_last(startup.dependences).is_expected =
                !access->reads_untested && (!writer->constructs || !variable->identity.definition);
        }
    }
    return startup;
}

Startup startup_analyse(Arena *arena, const Graph *graph)
{
    return analyse(&(Analysis){.arena = arena, .graph = graph});
}

// What is shared at the start, or at exit.
typedef struct {
    Analysis *analysis;
    Map by_key;
    SharedVariables *shared;
} SharingPass;

static Accesses *accesses_of(SharingPass *pass, const void *identity, const char *name)
{
    Arena *arena = pass->analysis->arena;
    const char *key = text_format(arena, "%p", identity);
    SharedVariable **slot = (SharedVariable **)map_slot(arena, &pass->by_key, key);
    if (!*slot) {
        *(*slot = NEW(arena, SharedVariable)) =
            (SharedVariable){name, key, .is_runtimes = identity == name};
        vec_push(arena, pass->shared, *slot);
    }
    return &(*slot)->accesses;
}

static void share(SharingPass *pass, Accesses *accesses, const Initializer *by, bool reads,
                  bool writes)
{
    if (reads)
        note_access(pass->analysis->arena, accesses, by, EFFECT_READ, true);
    if (writes)
        note_access(pass->analysis->arena, accesses, by, EFFECT_WRITE, true);
}

// Each file that uses an inline variable constructs it under a guard, and any may come first.
static bool constructs_copy(const Routine *routine, const Variable *variable)
{
    const Definition *definition = variable->identity.definition;
    return definition && definition->symbol->binding == BINDING_WEAK &&
           vec_any(routine->effects, effect,
                   effect.kind == EFFECT_CONSTRUCT &&
                       text_equal(effect.name, definition->name->text));
}

static void share_function(SharingPass *pass, const Frame *frame, const char *name,
                           const Initializer *by)
{
    const Definition *function = node_resolve(pass->analysis->graph, frame->node, name);
    if (function)
        share(pass, accesses_of(pass, function, name), by, true, true);
}

// Which container a function appends to is not known. It is taken for one that the function itself
// stands for, or that it names, or that it gets from a function which it calls.
static void share_effects(SharingPass *pass, Arena *scratch, const Frame *frame,
                          const Initializer *by)
{
    bool appends = vec_any(frame->routine->effects, effect,
                           effect.kind == EFFECT_RUNTIME && !runtime_use(effect.name)->state);
    if (appends)
        share_function(pass, frame, frame->routine->name, by);
    EACH_REF (effect, frame->routine->effects) {
        if (effect->kind == EFFECT_RUNTIME) {
            const RuntimeUse *use = runtime_use(effect->name);
            if (use->state)
                share(pass, accesses_of(pass, use->state, use->state), by, !use->writes,
                      use->writes);
        } else if (effect->kind == EFFECT_CALL) {
            if (appends && !effect->is_local && effect->is_certain)
                share_function(pass, frame, effect->name, by);
        } else if (effect->kind != EFFECT_AT_EXIT) {
            const Variable *variable = variable_of(pass->analysis, scratch, frame, effect);
            if (variable && !constructs_copy(frame->routine, variable))
                share(pass, accesses_of(pass, variable, effect->name), by,
                      appends || effect->kind == EFFECT_READ,
                      appends || effect->kind != EFFECT_READ);
        }
    }
}

// A conditional call is not followed: such calls mostly report errors, or set up something on its
// first use. The functions that are left for exit go to `deferred`.
static void walk_round(SharingPass *pass, Arena *scratch, Frames frames, Frames *deferred,
                       const Initializer *by)
{
    Map seen = {0};
    for (size_t i = 0; i < frames.count; i++) {
        Frame frame = frames.items[i];
        share_effects(pass, scratch, &frame, by);
        EACH_REF (effect, frame.routine->effects) {
            bool is_deferred = effect->kind == EFFECT_AT_EXIT && deferred;
            if (!is_deferred && (effect->kind != EFFECT_CALL || !effect->is_certain))
                continue;
            Frame callee = enter(pass->analysis, frame, effect);
            if (callee.routine &&
                map_add(scratch, &seen, text_format(scratch, "%p", (const void *)callee.routine)))
                vec_push(scratch, is_deferred ? deferred : &frames, callee);
        }
    }
}

static void share_routines(SharingPass *start, SharingPass *finish, const Initializer *by)
{
    Arena scratch = {0};
    Frames early = {0}, late = {0};
    EACH_REF (routine, by->unit->object->behaviour.routines)
        if (priority_of(routine, by->finalizes) == by->priority)
            vec_push(&scratch, by->finalizes ? &late : &early,
                     (Frame){by->node, by->unit, routine, MOST_HOPS, true, .is_read = false});
    walk_round(start, &scratch, early, &late, by);
    walk_round(finish, &scratch, late, NULL, by);
    arena_free(&scratch);
}

static bool is_registry(const SharedVariable *variable)
{
    size_t writers = 0;
    EACH (access, variable->accesses)
        writers += access.writes;
    return writers > 1 && !variable->is_runtimes &&
           !vec_any(variable->accesses, access, access.writes && !access.reads);
}

static void share_all(Analysis *analysis, Initializers initializers, Sharing *sharing)
{
    SharingPass start = {analysis, .shared = &sharing->at_start},
                finish = {analysis, .shared = &sharing->at_exit};
    sharing->finalizers = list_initializers(analysis->arena, analysis->graph, true);
    EACH_REF (initializer, initializers)
        share_routines(&start, &finish, initializer);
    EACH_REF (finalizer, sharing->finalizers)
        share_routines(&start, &finish, finalizer);
    EACH (variable, sharing->at_start) {
        SharedVariable *at_exit = map_get(&finish.by_key, variable->key);
        variable->is_registry = is_registry(variable);
        if (at_exit)
            at_exit->is_registry = variable->is_registry;
    }
}

Sharing startup_find_sharing(Arena *arena, const Graph *graph)
{
    Analysis analysis = {.arena = arena, .graph = graph};
    Sharing sharing = {.startup = analyse(&analysis)};
    share_all(&analysis, sharing.startup.initializers, &sharing);
    return sharing;
}
