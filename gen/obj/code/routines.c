// What each initialiser does to global variables, and what the functions that it calls do. The
// standard library's code is not entered: it works only on what it is passed.
#include "base/glob.h"
#include "obj/code/trace.h"
#include "obj/cxx_name.h"
#include "obj/cxx_readable.h"
#include "obj/demangle.h"
#include "obj/runtime.h"
#include "obj/synthetic.h"

typedef struct {
    Layout *layout;
    Arena *arena, *scratch;
    VEC(const Label *) queue; // the function of each of the object's routines
    bool *is_queued;          // by label
} RoutineCollector;

// The functions into which a compiler gathers a file's dynamic initialisation.
static bool is_file_initializer(const char *name)
{
    return glob_match_any(STRINGS("_GLOBAL__sub_I*", "_GLOBAL__I_*", "__cxx_global_var_init*",
                                  "_Z*__static_initialization_and_destruction_*"),
                          name);
}

// `C1` may also be part of an identifier, so the name must be that of its class.
static bool is_constructor(Arena *arena, const char *name)
{
    if (!glob_match_classes(STRINGS("_ZN*C[12][EIB]*"), name))
        return false;
    const char *plain = cxx_readable_plain_name(arena, demangle(arena, name));
    Strings scopes = text_split(arena, plain, ":");
    return scopes.count > 1 && text_equal(vec_last(scopes), scopes.items[scopes.count - 2]);
}

static bool registers_destructor(const Touch *touch)
{
    return touch->kind == TOUCH_PASS && text_equal(touch->callee->name, "__cxa_atexit");
}

// A function's own statics are left out, since their first user constructs them.
static bool is_variable(const Layout *layout, const Label *label)
{
    const Symbol *symbol =
        label->symbol == NOT_LISTED ? NULL : &layout->reading->object->symbols.items[label->symbol];
    return symbol && symbol->kind != SYMBOL_THREAD_DATA &&
           (symbol->flags & (SYMBOL_DEFINED | SYMBOL_WRITABLE)) != SYMBOL_DEFINED &&
           !(symbol->flags & SYMBOL_SYNTHETIC) && cxx_name_role(label->name) == CXX_PLAIN &&
           !cxx_name_is_local(label->name) && !cxx_name_is_reserved(label->name);
}

// Whether the callee may be taken to look at the object, and not just to keep its address: it is
// one of the object's methods, copies it, or is an operator or a method of the standard library.
static bool looks_at_argument(Arena *arena, const Touch *touch)
{
    const char *callee = touch->callee->name;
    if (cxx_name_mangling(callee) != MANGLING_ITANIUM ||
        glob_match_classes(STRINGS("_ZSt[0-9]*"), callee))
        return false;
    if (is_constructor(arena, callee))
        return touch->argument == 1 && glob_match_classes(STRINGS("*C[12]ERKS*_"), callee);
    const char *parameters = strrchr(demangle(arena, callee), '(');
    if (!parameters)
        return false;
    const char *first = text_until(arena, parameters, ",)");
    if (touch->argument)
        return cxx_name_is_standard(callee) && strstr(parameters, "const&");
    return !text_ends(first, "*") || text_equal(first, "(char const*");
}

// A function that returns the object is known by the destructor that is registered next.
static bool is_construction(Arena *arena, CodeTrace trace, const Touch *touch)
{
    if (touch->kind != TOUCH_PASS)
        return touch->kind == TOUCH_WRITE;
    if (touch->argument || registers_destructor(touch))
        return false;
    return is_constructor(arena, touch->callee->name) ||
           vec_any(trace.touches, later,
                   later.label == touch->label && registers_destructor(&later));
}

static void enqueue(RoutineCollector *collector, const Label *function, Routine routine)
{
    Layout *layout = collector->layout;
    bool *is_queued = &collector->is_queued[function - layout->labels.items];
    if (layout->sections.items[function->section].role != ROLE_CODE ||
        (*is_queued && !routine.priority && !routine.exit_priority) ||
        cxx_name_is_standard(function->name))
        return;
    *is_queued = true;
    vec_push(collector->scratch, &collector->queue, function);
    routine.name = function->name;
    vec_push(collector->arena, &layout->reading->object->behaviour.routines, routine);
}

// False if the touch is of no interest.
static bool classify(RoutineCollector *collector, Arena *scratch, const Touch *touch,
                     EffectKind *kind)
{
    const char *name = touch->label->name;
    if (touch->kind == TOUCH_PASS && !touch->argument &&
        (registers_destructor(touch) || text_equal(touch->callee->name, "atexit"))) {
        *kind = EFFECT_AT_EXIT;
        enqueue(collector, touch->label, (Routine){0});
        return !cxx_name_is_standard(name);
    }
    if ((!touch->label->section || cxx_name_is_standard(name)) && runtime_use(name)) {
        *kind = EFFECT_RUNTIME;
        return true;
    }
    if (touch->kind == TOUCH_CALL) {
        *kind = EFFECT_CALL;
        if (cxx_name_is_standard(name) || synthetic_name(name))
            return false;
        enqueue(collector, touch->label, (Routine){0});
        return true;
    }
    *kind = touch->kind == TOUCH_WRITE ? EFFECT_WRITE : EFFECT_READ;
    return touch->kind <= TOUCH_PASS && is_variable(collector->layout, touch->label) &&
           (touch->kind != TOUCH_PASS || looks_at_argument(scratch, touch));
}

static void describe(RoutineCollector *collector, size_t index)
{
    Arena scratch = {0};
    Layout *layout = collector->layout;
    const Label *function = collector->queue.items[index];
    CodeTrace trace = trace_function(&scratch, layout, function);
    bool initializes_file = is_file_initializer(function->name);
    Map touched = {0}, listed = {0};
    Routine routine = layout->reading->object->behaviour.routines.items[index];
    EACH_REF (touch, trace.touches) {
        const Label *label = touch->label;
        // A file's initialiser branches over its whole body, and over what a guard protects.
        Effect effect = {label->name, EFFECT_CONSTRUCT, label->is_local,
                         touch->is_certain || initializes_file, touch->is_tested};
        bool constructs = initializes_file && label->section && touch->kind <= TOUCH_PASS &&
                          map_add(&scratch, &touched, label->name) && is_variable(layout, label) &&
                          is_construction(&scratch, trace, touch);
        if ((constructs || classify(collector, &scratch, touch, &effect.kind)) &&
            map_add(&scratch, &listed, text_format(&scratch, "%d%s", effect.kind, effect.name)))
            vec_push(collector->arena, &routine.effects, effect);
    }
    layout->reading->object->behaviour.routines.items[index] = routine;
    arena_free(&scratch);
}

void layout_find_routines(Layout *layout)
{
    const Reading *reading = layout->reading;
    RoutineCollector collector = {layout, reading->arena, reading->scratch,
                                  .is_queued =
                                      NEW_ARRAY(reading->scratch, bool, layout->labels.count)};
    EACH_REF (section, layout->sections) {
        for (size_t i = 0;
             (section->priority || section->exit_priority) && i < section->references.count; i++) {
            const Label *function = layout_target(layout, &section->references.items[i]);
            if (function)
                enqueue(&collector, function,
                        (Routine){.priority = section->priority,
                                  .exit_priority = section->exit_priority});
        }
    }
    EACH_REF (label, layout->labels)
        if (label->name && reading->options.all_routines)
            enqueue(&collector, label, (Routine){0});
    for (size_t i = 0; i < collector.queue.count; i++)
        describe(&collector, i);
}
