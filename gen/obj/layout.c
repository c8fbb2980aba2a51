#include "obj/layout.h"

Layout layout_make(const Reading *reading, size_t sections, size_t labels)
{
    Layout layout = {
        .reading = reading,
        .sections = {NEW_ARRAY(reading->scratch, Section, sections), sections, sections},
        .labels = {NEW_ARRAY(reading->scratch, Label, labels), labels, labels},
    };
    EACH_REF (section, layout.sections)
        section->bytes = view_slice(reading->file, 0, 0);
    EACH_REF (label, layout.labels)
        label->symbol = NOT_LISTED;
    return layout;
}

// Priorities up to 100 are kept for the implementation: sanitizers and coverage use them.
unsigned layout_priority(const char *section, const char *array, const char *older)
{
    enum { LAST_RESERVED = 100 };
    bool up = text_starts(section, array);
    const char *suffix = text_after(section, up ? array : older);
    if (!suffix || *suffix != '.')
        return suffix && !*suffix ? PRIORITY_DEFAULT : 0;
    unsigned long number = strtoul(suffix + 1, NULL, 10),
                  priority = up ? number : PRIORITY_LAST - number;
    return priority > LAST_RESERVED && priority <= PRIORITY_LAST ? (unsigned)priority : 0;
}

const Label *layout_label(const Layout *layout, const Reference *reference)
{
    static const Label blank = {.symbol = NOT_LISTED};
    if (reference->label < layout->labels.count)
        return &layout->labels.items[reference->label];
    reading_damaged(layout->reading);
    return &blank;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_place(const Label *label, size_t section, uint64_t offset)
{
    int order = compare_numbers(label->section, section);
    return order ? order : compare_numbers(label->offset, offset);
}

static int compare_labels(const void *first, const void *second)
{
    const Label *a = *(const Label *const *)first, *b = *(const Label *const *)second;
    int order = compare_place(a, b->section, b->offset);
    return order ? order : (a > b) - (a < b);
}

static void sort_labels(Layout *layout)
{
    vec_reserve(layout->reading->scratch, &layout->sorted, layout->labels.count + 1);
    EACH_REF (label, layout->labels)
        if (label->name && label->section)
            layout->sorted.items[layout->sorted.count++] = label;
    vec_sort(&layout->sorted, compare_labels);

    uint64_t end = 0;
    for (size_t i = layout->sorted.count; i--;) {
        Label *label = layout->sorted.items[i];
        const Label *next = i + 1 < layout->sorted.count ? layout->sorted.items[i + 1] : NULL;
        if (!next || next->section != label->section)
            end = layout->sections.items[label->section].size;
        else if (next->offset != label->offset)
            end = next->offset;
        if (!label->size && label->offset < end)
            label->size = end - label->offset;
    }
}

const Label *layout_label_at(Layout *layout, size_t section, uint64_t offset)
{
    if (!layout->sorted.items)
        sort_labels(layout);
    size_t low = 0, high = layout->sorted.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_place(layout->sorted.items[middle], section, offset) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    const Label *label = low ? layout->sorted.items[low - 1] : NULL;
    return label && label->section == section && offset - label->offset < label->size ? label
                                                                                      : NULL;
}

const Label *layout_target(Layout *layout, const Reference *reference)
{
    const Label *label = layout_label(layout, reference);
    if (label->name)
        return label;
    return layout_label_at(layout, label->section, label->offset + reference->addend);
}

static size_t first_reference_from(References references, uint64_t offset)
{
    size_t low = 0, high = references.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (references.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

References layout_references(const Layout *layout, size_t section, uint64_t offset, uint64_t size)
{
    References all = layout->sections.items[section].references;
    size_t first = first_reference_from(all, offset),
           end = first_reference_from(all, offset + size);
    return first < end ? (References){all.items + first, end - first, 0} : (References){0};
}

static int compare_references(const void *first, const void *second)
{
    const Reference *a = first, *b = second;
    int order = compare_numbers(a->offset, b->offset);
    return order ? order : compare_numbers(a->label, b->label);
}

static bool is_sorted(References references)
{
    for (size_t i = 1; i < references.count; i++)
        if (references.items[i - 1].offset > references.items[i].offset)
            return false;
    return true;
}

// A reference with no name may be the unwinder's note about a function, unless code makes it.
static void mark_unreferenced(const Layout *layout)
{
    Arena *scratch = layout->reading->scratch;
    bool *labels = NEW_ARRAY(scratch, bool, layout->labels.count);
    bool *sections = NEW_ARRAY(scratch, bool, layout->sections.count);
    EACH_REF (section, layout->sections) {
        EACH_REF (reference, section->references) {
            if (reference->label >= layout->labels.count)
                continue;
            const Label *label = &layout->labels.items[reference->label];
            labels[reference->label] = true;
            if (label->section && (!label->name || label->is_local) && section->role == ROLE_CODE)
                sections[label->section] = true;
        }
    }
    for (size_t i = 0; i < layout->labels.count; i++) {
        const Label *label = &layout->labels.items[i];
        if (label->symbol == NOT_LISTED || labels[i] || sections[label->section])
            continue;
        Symbol *symbol = &layout->reading->object->symbols.items[label->symbol];
        if (symbol->binding == BINDING_WEAK || !(symbol->flags & SYMBOL_DEFINED))
            symbol->flags |= SYMBOL_UNREFERENCED;
    }
}

static void mark_referenced(const Layout *layout)
{
    EACH_REF (section, layout->sections) {
        EACH_REF (reference, section->references) {
            size_t symbol = layout_label(layout, reference)->symbol;
            if (symbol != NOT_LISTED)
                layout->reading->object->symbols.items[symbol].flags |= SYMBOL_REFERENCED;
        }
    }
}

void layout_find_facts(Layout *layout)
{
    EACH_REF (section, layout->sections)
        if (!is_sorted(section->references))
            vec_sort(&section->references, compare_references);
    if (!layout->reading->object->unread)
        mark_unreferenced(layout);
    layout_find_initializer(layout);
    mark_referenced(layout);
    if (layout->reading->options.links_only)
        return;
    layout_mark_used_types(layout);
    layout_find_routines(layout);
    layout_mark_tags(layout);
    layout_mark_caches(layout);
    if (layout->reading->options.digests)
        layout_take_fingerprints(layout);
}
