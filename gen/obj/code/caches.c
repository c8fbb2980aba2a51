// A function's static that only saves working a number out again:
//
//     inline uint64_t seed() { static uint64_t value = fixed ? fixed : PRIME; return value; }
//
// It is written once, under its guard, by code that calls nothing and writes nothing else. Every
// other use reads it on the spot.
#include "obj/code/trace.h"
#include "obj/cxx_name.h"

static Symbol *static_of(const Layout *layout, const Label *label)
{
    if (!label || label->symbol == NOT_LISTED || !label->section)
        return NULL;
    Symbol *symbol = &layout->reading->object->symbols.items[label->symbol];
    bool is_scalar = symbol->kind == SYMBOL_DATA && symbol->binding == BINDING_WEAK &&
                     (symbol->flags & SYMBOL_WRITABLE) && symbol->size <= sizeof(uint64_t);
    return is_scalar && cxx_name_is_local(symbol->name) && cxx_name_role(symbol->name) == CXX_PLAIN
               ? symbol
               : NULL;
}

// Whether the nearest call or write, in that direction, is a call of `name`.
static bool is_next_to_call(CodeTrace trace, size_t at, int step, const char *name)
{
    while ((at += (size_t)step) < trace.touches.count) {
        const Touch *touch = &trace.touches.items[at];
        if (touch->kind == TOUCH_CALL || touch->kind == TOUCH_WRITE)
            return touch->kind == TOUCH_CALL && text_equal(touch->label->name, name);
    }
    return false;
}

// What a function shows of a variable. The strongest of these holds for the object.
typedef enum { SHOWS_NOTHING, SHOWS_CACHE, SHOWS_STATE } Evidence;

static Evidence examine(Layout *layout, const Label *function, const Label *variable)
{
    Arena scratch = {0};
    CodeTrace trace = trace_function(&scratch, layout, function);
    size_t reads = 0, writes = 0, mentions = 0;
    bool is_cache = true;
    for (size_t i = 0; i < trace.touches.count; i++) {
        const Touch *touch = &trace.touches.items[i];
        if (touch->label != variable)
            continue;
        reads += touch->kind == TOUCH_READ;
        writes += touch->kind == TOUCH_WRITE;
        if (touch->kind == TOUCH_WRITE)
            is_cache &= is_next_to_call(trace, i, -1, "__cxa_guard_acquire") &&
                        is_next_to_call(trace, i, 1, "__cxa_guard_release");
        is_cache &= touch->kind != TOUCH_RETURN;
    }
    arena_free(&scratch);
    References references =
        layout_references(layout, function->section, function->offset, function->size);
    EACH_REF (reference, references)
        mentions += layout_label(layout, reference) == variable && !reference->is_indirect;
    // An address that is taken and not used on the spot may go anywhere. That cannot be told of one
    // from the GOT, which compilers load long before they use it.
    return !is_cache || reads + writes < mentions ? SHOWS_STATE
           : writes                               ? SHOWS_CACHE
                                                  : SHOWS_NOTHING;
}

void layout_mark_caches(Layout *layout)
{
    if (!vec_any(layout->labels, label, static_of(layout, &label)))
        return;
    Evidence *shown = NEW_ARRAY(layout->reading->scratch, Evidence, layout->labels.count);
    const Label **examined_in =
        NEW_ARRAY(layout->reading->scratch, const Label *, layout->labels.count);
    for (size_t i = 0; i < layout->sections.count; i++) {
        const Section *section = &layout->sections.items[i];
        for (size_t j = 0; section->role != ROLE_NONE && j < section->references.count; j++) {
            const Reference *reference = &section->references.items[j];
            const Label *variable = layout_label(layout, reference);
            if (!static_of(layout, variable) || shown[reference->label] == SHOWS_STATE)
                continue;
            const Label *function =
                section->role == ROLE_CODE ? layout_label_at(layout, i, reference->offset) : NULL;
            if (function && function == examined_in[reference->label])
                continue;
            examined_in[reference->label] = function;
            Evidence evidence = function ? examine(layout, function, variable) : SHOWS_STATE;
            if (evidence > shown[reference->label])
                shown[reference->label] = evidence;
        }
    }
    for (size_t i = 0; i < layout->labels.count; i++)
        if (shown[i] == SHOWS_CACHE)
            static_of(layout, &layout->labels.items[i])->flags |= SYMBOL_CACHE;
}
