// A tag is a constant that exists for its address:
//
//     template <class T> struct Id { static constexpr char tag = 0; };
//     bool is_int(const void *id) { return id == &Id<int>::tag; }
//
// A table that is indexed, or a number that is passed by reference, looks the same in a symbol
// table. So a tag is known by what code does with the address.
#include "base/glob.h"
#include "obj/code/trace.h"
#include "obj/cxx_name.h"
#include "obj/demangle.h"

// NULL unless the label is a constant of which other objects may have copies.
static Symbol *constant_of(const Layout *layout, const Label *label)
{
    if (!label || label->symbol == NOT_LISTED || !label->section)
        return NULL;
    Symbol *symbol = &layout->reading->object->symbols.items[label->symbol];
    bool is_constant = symbol->kind == SYMBOL_DATA && symbol->binding == BINDING_WEAK &&
                       !(symbol->flags & (SYMBOL_WRITABLE | SYMBOL_SYNTHETIC));
    return is_constant && cxx_name_role(symbol->name) == CXX_PLAIN &&
                   !cxx_name_is_reserved(symbol->name)
               ? symbol
               : NULL;
}

static bool is_blank(const Layout *layout, const Label *label)
{
    View bytes = layout->sections.items[label->section].bytes;
    for (uint64_t i = 0; i < label->size && view_holds(bytes, label->offset + i, 1); i++)
        if (bytes.data[label->offset + i])
            return false;
    return !layout_references(layout, label->section, label->offset, label->size).count;
}

// Only a template's name gives its result type. Nobody reads through these.
static bool returns_opaque_value(Arena *arena, const Label *function)
{
    return glob_match_classes(STRINGS("void const[*] *", "void[*] *", "unsigned long *"),
                              demangle(arena, function->name));
}

static unsigned judge(const Layout *layout, const Label *function, const Touch *touch)
{
    const Label *constant = touch->label;
    bool is_scalar = constant->size <= sizeof(uint64_t);
    if (touch->kind == TOUCH_COMPARE) // a loop may run back to the start of a table
        return is_scalar || is_blank(layout, constant) ? SYMBOL_TAG : 0;
    if (touch->kind != TOUCH_RETURN || !is_scalar || !cxx_name_is_instance(constant->name))
        return 0;
    if (returns_opaque_value(layout->reading->scratch, function))
        return SYMBOL_TAG;
    return constant->size == 1 && is_blank(layout, constant) ? SYMBOL_TAG_OR_EMPTY : 0;
}

static void mark_tags_of(Layout *layout, const Label *function)
{
    Arena scratch = {0};
    CodeTrace trace = trace_function(&scratch, layout, function);
    EACH_REF (touch, trace.touches) {
        Symbol *constant = touch->is_at_start ? constant_of(layout, touch->label) : NULL;
        if (constant)
            constant->flags |= judge(layout, function, touch);
    }
    arena_free(&scratch);
}

void layout_mark_tags(Layout *layout)
{
    if (!vec_any(layout->labels, label, constant_of(layout, &label)))
        return;
    for (size_t i = 0; i < layout->sections.count; i++) {
        const Section *section = &layout->sections.items[i];
        const Label *traced = NULL;
        for (size_t j = 0; section->role == ROLE_CODE && j < section->references.count; j++) {
            const Reference *reference = &section->references.items[j];
            const Label *function = constant_of(layout, layout_target(layout, reference))
                                        ? layout_label_at(layout, i, reference->offset)
                                        : NULL;
            if (function && function != traced)
                mark_tags_of(layout, traced = function);
        }
    }
}
