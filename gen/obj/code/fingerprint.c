// Hashes each inline function and constant so that the same source, compiled the same way without
// optimisation, gives the same numbers in any object. Only `calls` survives what else the compiler
// happened to know there, such as that a callee cannot throw.
#include "base/buffer.h"
#include "base/glob.h"
#include "obj/code/trace.h"
#include "obj/cxx_name.h"

enum { PATCH_SIZE = 4 };

static uint32_t hash_of(const void *data, size_t size)
{
    return (uint32_t)text_hash(data, size);
}

// Whether it has the mark of a constructor or destructor, such as `C1E`.
static bool names_structor(const char *name)
{
    for (const char *mark = name; (mark = strpbrk(mark + 1, "CD"));)
        if (mark[1] >= '0' && mark[1] <= '2' && mark[2] && strchr("EIB", mark[2]))
            return true;
    return false;
}

// Compilers add, drop and swap these calls with no change in the source.
static bool is_incidental(const char *name)
{
    return cxx_name_is_standard(name) || cxx_name_is_replaceable(name) ||
           cxx_name_role(name) != CXX_PLAIN || text_starts(name, "__") ||
           text_starts(name, "_Unwind_") || text_starts(name, "mem") || strchr(name, '.') ||
           (text_starts(name, "_Z") && names_structor(name));
}

static uint32_t hash_calls(Arena *arena, CodeTrace trace)
{
    Strings callees = {0};
    EACH_REF (touch, trace.touches)
        if (touch->kind == TOUCH_CALL && !is_incidental(touch->label->name))
            vec_push(arena, &callees, touch->label->name);
    strings_sort_unique(&callees);
    const char *all = strings_join(arena, callees, " ");
    return hash_of(all, strlen(all));
}

// An unnamed constant has no size, so on x86-64 the instruction must tell: `movss` and its kin
// take four bytes, `movsd` eight, and `lea` a string. Those that look like __FILE__ or
// __PRETTY_FUNCTION__ are left out, as their spelling varies.
static void add_literal(Buffer *contents, const Layout *layout, View code,
                        const Reference *reference)
{
    const Label *label = layout_label(layout, reference);
    const Section *pool = &layout->sections.items[label->section];
    uint64_t offset = label->offset + reference->addend;
    if (pool->role != ROLE_DATA || offset >= pool->bytes.size || reference->offset < PATCH_SIZE ||
        !text_equal(layout->reading->object->arch, "x86_64"))
        return;
    const uint8_t *patch = code.data + reference->offset;
    View literal = view_from(pool->bytes, offset);
    size_t size = patch[-3] != 0x0f ? 0 : patch[-4] == 0xf3 ? 4 : patch[-4] == 0xf2 ? 8 : 0;
    const char *text = patch[-2] == 0x8d ? view_copy_text(contents->arena, literal) : "";
    if (size && size <= literal.size)
        buffer_add_bytes(contents, literal.data, size);
    else if (!glob_match_classes(STRINGS("*[/(]*", "*.[chit]*"), text))
        buffer_add(contents, text);
}

static Fingerprint take_fingerprint(Arena *arena, Layout *layout, const Label *label)
{
    const Section *section = &layout->sections.items[label->section];
    Buffer contents = {.arena = arena}, names = {.arena = arena};
    buffer_add_bytes(&contents, section->bytes.data, section->bytes.size);
    EACH_REF (reference, section->references) {
        if (!view_holds(section->bytes, reference->offset, PATCH_SIZE))
            continue;
        memset(contents.data + reference->offset, 0, PATCH_SIZE);
        const Label *target = layout_target(layout, reference);
        buffer_add(&names, target ? target->name : "");
        buffer_add_char(&names, reference->is_indirect ? '*' : ' ');
        if (!target && section->role == ROLE_CODE)
            add_literal(&contents, layout, section->bytes, reference);
    }
    CodeTrace trace = trace_calls(arena, layout, label);
    return (Fingerprint){hash_of(contents.data, contents.size), hash_of(names.data, names.size),
                         hash_calls(arena, trace), .extension = trace.extension};
}

// A weak default shares its section, so it ends in padding, and how far it is from a static
// function that it calls is no part of it.
static Fingerprint take_default(Arena *arena, Layout *layout, const Label *label)
{
    CodeTrace trace = trace_calls(arena, layout, label);
    View bytes = layout->sections.items[label->section].bytes;
    Buffer contents = {.arena = arena}, names = {.arena = arena};
    if (view_holds(bytes, label->offset, label->size) &&
        !vec_any(trace.touches, touch, touch.kind == TOUCH_CALL && touch.label->is_local))
        buffer_add_bytes(&contents, bytes.data + label->offset, label->size);
    References references = layout_references(layout, label->section, label->offset, label->size);
    EACH_REF (reference, references) {
        const Label *target = layout_label(layout, reference);
        buffer_printf(&names, "%s ", target->name && !target->is_local ? target->name : "");
        if (reference->offset - label->offset + PATCH_SIZE <= contents.size)
            memset(buffer_text(&contents) + (reference->offset - label->offset), 0, PATCH_SIZE);
    }
    while (contents.size && strchr("\x90\xcc", contents.data[contents.size - 1]))
        contents.size--;
    return (Fingerprint){hash_of(contents.data, contents.size), hash_of(names.data, names.size),
                         .calls = hash_calls(arena, trace)};
}

// Each inline copy starts a section of its own, except on Mach-O.
void layout_take_fingerprints(Layout *layout)
{
    const Reading *reading = layout->reading;
    EACH_REF (label, layout->labels) {
        if (label->symbol == NOT_LISTED || !label->section ||
            reading->object->format == FORMAT_MACHO)
            continue;
        Symbol *symbol = &reading->object->symbols.items[label->symbol];
        bool is_default = symbol->flags & SYMBOL_DECLARED_WEAK;
        if (symbol->binding != BINDING_WEAK || cxx_name_role(symbol->name) != CXX_PLAIN ||
            (symbol->flags & SYMBOL_SYNTHETIC) || (label->offset && !is_default))
            continue;
        Arena scratch = {0};
        symbol->fingerprint = NEW(reading->arena, Fingerprint);
        *symbol->fingerprint =
            (is_default ? take_default : take_fingerprint)(&scratch, layout, label);
        arena_free(&scratch);
    }
}
