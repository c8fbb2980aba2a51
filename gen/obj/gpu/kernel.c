// A kernel is known by the launch stub beside it. For `__global__ void fill(int *)`, `_Z4fillPi`:
//
//     nvcc     _Z23__device_stub__Z4fillPiPi     the kernel's whole name is in the identifier
//     clang    _Z19__device_stub__fillPi         the identifier has a prefix
#include "obj/gpu/gpu.h"

#include <ctype.h>

#include "base/map.h"

#define STUB "__device_stub_"

static void add_nvcc_names(Arena *arena, Map *kernels, const char *mangled)
{
    map_add(arena, kernels, mangled);
    char *plain; // what an extern "C" kernel is called
    size_t length = strtoul(mangled + 2, &plain, 10);
    if (length <= strlen(plain))
        map_add(arena, kernels, text_slice(arena, plain, length));
}

// Returns whether the stub is nvcc's, which no other file refers to.
static bool add_kernel_names(Arena *arena, Map *kernels, const char *stub, const char *mark)
{
    const char *rest = mark + strlen(STUB), *digits = mark;
    while (digits > stub && isdigit((unsigned char)digits[-1]))
        digits--;
    size_t length = strtoul(digits, NULL, 10) - strlen(STUB);
    if (*rest != '_')
        return false;
    if (mark == stub) {
        map_add(arena, kernels, rest + 1);
    } else if (length > 2 && length <= strlen(rest) && rest[1] == 'Z' &&
               !islower((unsigned char)rest[2])) {
        add_nvcc_names(arena, kernels, text_slice(arena, rest, length));
        return true;
    } else {
        map_add(arena, kernels,
                text_format(arena, "%.*s%zu%s", (int)(digits - stub), stub, length - 1, rest + 1));
    }
    map_add(arena, kernels, stub);
    return false;
}

// An inline function has a section to itself, so each of its calls leaves a relocation.
static void mark_launchers(Layout *layout, const Map *kernels)
{
    EACH_REF (label, layout->labels) {
        if (label->symbol == NOT_LISTED || label->is_local || !label->section ||
            map_get(kernels, label->name))
            continue;
        References references =
            layout_references(layout, label->section, label->offset, label->size);
        EACH_REF (reference, references) {
            const Label *target = layout_target(layout, reference);
            if (target && target->is_local && map_get(kernels, target->name))
                layout->reading->object->symbols.items[label->symbol].flags |= SYMBOL_LAUNCHER;
        }
    }
}

void gpu_mark_kernels(Layout *layout)
{
    Object *object = layout->reading->object;
    Map kernels = {0};
    EACH_REF (label, layout->labels) {
        const char *mark = label->name ? strstr(label->name, STUB) : NULL;
        if (mark && add_kernel_names(layout->reading->scratch, &kernels, label->name, mark) &&
            label->symbol != NOT_LISTED)
            object->symbols.items[label->symbol].flags |= SYMBOL_SYNTHETIC;
    }
    // nvcc makes a template's kernel local, and a launch from elsewhere needs to be told so.
    EACH_REF (label, layout->labels)
        if (label->is_local && label->name && label->symbol == NOT_LISTED &&
            map_get(&kernels, label->name))
            vec_push(layout->reading->arena, &object->symbols,
                     (Symbol){label->name, .kind = SYMBOL_FUNCTION, .binding = BINDING_LOCAL,
                              .flags = SYMBOL_DEFINED});
    EACH_REF (symbol, object->symbols)
        if (map_get(&kernels, symbol->name))
            symbol->flags = (symbol->flags | SYMBOL_KERNEL) & ~(unsigned)SYMBOL_WRITABLE;
    mark_launchers(layout, &kernels);
}

// nvcc's stubs are not exported, but each kernel is registered with its own name as a string.
void gpu_mark_linked_kernels(const Reading *reading, View constants)
{
    Map weak = {0};
    EACH_REF (symbol, reading->object->symbols) {
        if (symbol->binding != BINDING_WEAK || !(symbol->flags & SYMBOL_DEFINED))
            continue;
        map_put(reading->scratch, &weak, symbol->name, symbol);
        symbol->flags |= strstr(symbol->name, STUB "_") ? SYMBOL_KERNEL : 0;
    }
    const char *at = (const char *)constants.data;
    for (size_t left = weak.count ? constants.size : 0; left;) {
        size_t length = strnlen(at, left);
        if (length == left)
            break;
        Symbol *symbol = text_starts(at, "_Z") ? map_get(&weak, at) : NULL;
        if (symbol)
            symbol->flags |= SYMBOL_KERNEL;
        at += length + 1;
        left -= length + 1;
    }
}
