// The loader calls the resolver of an indirect function while it relocates, when the other files of
// a library may not be relocated yet. So neither the function's users nor what its resolver uses
// can be in another file. Nor can the users of an absolute symbol, which old loaders relocate.
#include "obj/elf/elf.h"

#include "obj/code/trace.h"

static void mark(const Layout *layout, const Label *label, SymbolFlag flag)
{
    if (label->symbol != NOT_LISTED)
        layout->reading->object->symbols.items[label->symbol].flags |= flag;
}

typedef struct {
    Layout *layout;
    VEC(const Label *) queue;
    bool *is_queued; // by label
} LabelWalk;

static void visit(LabelWalk *walk, const Label *label)
{
    Arena *scratch = walk->layout->reading->scratch;
    size_t index = (size_t)(label - walk->layout->labels.items);
    if (!walk->is_queued)
        walk->is_queued = NEW_ARRAY(scratch, bool, walk->layout->labels.count);
    if (!walk->is_queued[index])
        vec_push(scratch, &walk->queue, label);
    walk->is_queued[index] = true;
}

// A resolver returns its choices without calling them, but a relocation does not tell the two
// apart. So all that it can reach within the object counts.
static void follow(LabelWalk *walk, const Label *label)
{
    References references =
        layout_references(walk->layout, label->section, label->offset, label->size);
    EACH_REF (reference, references) {
        const Label *target = layout_target(walk->layout, reference);
        if (!target)
            continue;
        mark(walk->layout, target, SYMBOL_EARLY);
        if (target->section)
            visit(walk, target);
    }
}

// Only the instructions tell a call from a choice.
static void mark_calls(const LabelWalk *resolvers)
{
    Layout *layout = resolvers->layout;
    LabelWalk walk = {.layout = layout};
    EACH (resolver, resolvers->queue)
        visit(&walk, resolver);
    for (size_t i = 0; i < walk.queue.count; i++) {
        CodeTrace trace = trace_function(layout->reading->scratch, layout, walk.queue.items[i]);
        EACH (touch, trace.touches) {
            if (touch.kind != TOUCH_CALL)
                continue;
            mark(layout, touch.label, SYMBOL_CALLED_EARLY);
            if (touch.label->section)
                visit(&walk, touch.label);
        }
    }
}

void elf_mark_confined(const ElfFile *file, const ElfSymbols *symbols, Layout *layout)
{
    LabelWalk walk = {.layout = layout};
    for (size_t i = 1; i < symbols->count; i++) {
        const Label *label = &layout->labels.items[i];
        GElf_Sym entry;
        if (!gelf_getsym(symbols->entries, (int)i, &entry))
            reading_damaged(file->reading);
        else if (entry.st_shndx == SHN_ABS)
            mark(layout, label, SYMBOL_CONFINED);
        else if (GELF_ST_TYPE(entry.st_info) == STT_GNU_IFUNC && label->section) {
            mark(layout, label, SYMBOL_CONFINED);
            visit(&walk, label);
        }
    }
    if (!walk.queue.count)
        return;
    mark_calls(&walk);
    // A call within one section needs no relocation, so it cannot be followed.
    size_t resolvers = walk.queue.count;
    for (size_t i = 0; i < resolvers; i++)
        EACH_REF (label, layout->labels)
            if (label->name && label->is_local && label->section == walk.queue.items[i]->section)
                visit(&walk, label);
    for (size_t i = 0; i < walk.queue.count; i++)
        follow(&walk, walk.queue.items[i]);
}
