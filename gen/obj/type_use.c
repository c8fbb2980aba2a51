#include "obj/layout.h"

#include "obj/cxx_name.h"

// std::function and std::shared_ptr hand out the type of whatever they hold, for queries that few
// programs make. Counting those would flag every lambda in a header.
static bool is_standard_type_query(const Label *function)
{
    Strings marks = STRINGS("10_M_manager", "14_M_get_deleter", "13__get_deleter", "11target_type",
                            "6targetERKSt9type_info");
    return function && cxx_name_is_standard(function->name) &&
           vec_any(marks, mark, strstr(function->name, mark));
}

static bool is_type_info(const Label *label)
{
    return label && label->name && cxx_name_role(label->name) == CXX_TYPE_INFO;
}

// ELF names what it refers to. COFF may give only the section, and a type has its own.
static const Label *named_target(Layout *layout, const Reference *reference)
{
    if (layout->reading->object->format == FORMAT_COFF)
        return layout_target(layout, reference);
    return layout_label(layout, reference);
}

// Exception tables, and MinGW's code, reach a type through a pointer that the compiler made.
static const Label *type_behind_pointer(Layout *layout, const Reference *reference)
{
    const Label *label = layout_label(layout, reference);
    if (layout->sections.items[label->section].role != ROLE_DATA)
        return NULL;
    uint64_t offset = label->offset + (label->name ? 0 : reference->addend);
    References pointer = layout_references(layout, label->section, offset, 1);
    return pointer.count ? named_target(layout, pointer.items) : NULL;
}

static const Label *type_used(Layout *layout, Role role, const Reference *reference)
{
    const Label *target = named_target(layout, reference);
    if (is_type_info(target))
        return target;
    if (role == ROLE_EXCEPTIONS ||
        (target && target->name && text_starts(target->name, ".refptr.")))
        target = type_behind_pointer(layout, reference);
    return is_type_info(target) ? target : NULL;
}

void layout_mark_used_types(Layout *layout)
{
    Object *object = layout->reading->object;
    if (!vec_any(object->symbols, symbol, cxx_name_role(symbol.name) == CXX_TYPE_INFO))
        return;
    for (size_t i = 0; i < layout->sections.count; i++) {
        const Section *section = &layout->sections.items[i];
        if (section->role != ROLE_CODE && section->role != ROLE_EXCEPTIONS)
            continue;
        EACH_REF (reference, section->references) {
            const Label *type = type_used(layout, section->role, reference);
            if (type && type->symbol != NOT_LISTED &&
                !is_standard_type_query(layout_label_at(layout, i, reference->offset)))
                object->symbols.items[type->symbol].flags |= SYMBOL_USED_BY_CODE;
        }
    }
}
