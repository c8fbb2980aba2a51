#include "split/elf/trampolines.h"

#include <inttypes.h>

#include "base/embedded.h"
#include "base/lists.h"
#include "base/map.h"
#include "obj/cxx_name.h"
#include "obj/object.h"

// The functions, sorted by slot.
typedef struct {
    const char *id; // sets the runtime's names apart from those of another part's
    Lists sharers;  // by slot
} Slots;

static Slots assign_slots(Arena *arena, const Trampolines *trampolines)
{
    uint32_t total = (uint32_t)trampolines->list.count, count = 0;
    uint32_t *slot_of = NEW_ARRAY(arena, uint32_t, total);
    Map places = {0};
    for (uint32_t i = 0; i < total; i++) {
        const Placeholder *function = &trampolines->list.items[i].function;
        // An indirect function lies where its resolver does.
        uint32_t **first = (uint32_t **)map_slot(
            arena, &places,
            text_format(arena, "%x %x %" PRIx64 " %d", function->file, function->section,
                        function->value, placeholder_is_indirect(function)));
        slot_of[i] = *first ? **first : count++;
        *first = &slot_of[i];
    }
    const char *file = trampolines->file;
    return (Slots){text_format(arena, ".%" PRIx64, text_hash(file, strlen(file))),
                   lists_from_classes(arena, count, slot_of, total)};
}

bool trampolines_check(const Trampolines *trampolines, Diags *diags)
{
    Strings needed =
        STRINGS("malloc", "calloc", "realloc", "free", "dlopen", "dlsym", "dlvsym", "dlerror",
                "dl_iterate_phdr", "getauxval", "getcwd", "prctl", "snprintf", "strrchr",
                "__errno_location", "__cxa_atexit", LAZY_HANDLER);
    EACH_REF (trampoline, trampolines->list) {
        const char *name = placeholder_plain_name(diags->arena, &trampoline->function);
        if (!strings_contain(needed, name))
            continue;
        diag_error(diags, IN_FILE(trampolines->file),
                   "a lazy part cannot export %s, which is needed to load it", name);
        diag_help(diags, "define it in an eager part");
        return false;
    }
    return true;
}

static void add_label(Buffer *code, const Placeholder *function)
{
    const char *name = text_escape(code->arena, function->name, "\\\"");
    buffer_printf(code, ".%s \"%s\"\n.type \"%s\", %%function\n.size \"%s\", 28\n\"%s\":\n",
                  placeholder_is_weak(function) ? "weak" : "globl", name, name, name, name);
    if (function->scope == SCOPE_PROTECTED)
        buffer_printf(code, ".protected \"%s\"\n", name);
}

// It holds the distance to the loader's entry, which no version script can hide, and the part's
// name.
static const char *note_for(Arena *arena, const char *file, const char *id)
{
    Buffer bytes = {.arena = arena};
    for (const char *at = file; *at; at++)
        buffer_printf(&bytes, "%d, ", (unsigned char)*at);
    return embedded_fill(
        arena, "templates/split/lazy_note.s.in",
        STRINGS("SECTION", LAZY_NOTE_SECTION, "ID", id, "FILE", buffer_text(&bytes)));
}

const char *trampolines_code(Arena *arena, const Trampolines *trampolines)
{
    Slots slots = assign_slots(arena, trampolines);
    Buffer code = {.arena = arena};
    for (uint32_t slot = 0; slot < slots.sharers.count; slot++) {
        buffer_add(&code, ".balign 32\n");
        EACH (index, lists_get(&slots.sharers, slot))
            add_label(&code, &trampolines->list.items[index].function);
        buffer_printf(&code, "    trampoline %u\n", slot);
    }
    const char *path =
        text_format(arena, "templates/split/trampolines_%s.s.in",
                    placeholders_are_x86(trampolines->machine) ? "x86_64" : "aarch64");
    const char *assembly =
        embedded_fill(arena, path, STRINGS("ID", slots.id, "TRAMPOLINES", buffer_text(&code)));
    assembly = text_concat(arena, assembly, note_for(arena, trampolines->file, slots.id));
    // By way of the compiler, which marks the object as the platform's protections require.
    return text_format(arena, "__asm__(%s);\n", text_c_literal(arena, assembly));
}

typedef struct {
    Buffer literals;
    size_t size;
} NameTable;

static size_t add_name(NameTable *table, const char *name, size_t length)
{
    Arena *arena = table->literals.arena;
    buffer_printf(&table->literals, "    %s \"\\0\"\n",
                  text_c_literal(arena, text_slice(arena, name, length)));
    table->size += length + 1;
    return table->size - length - 1;
}

static bool is_inline(const Placeholder *function)
{
    return placeholder_is_weak(function) && cxx_name_mangling(function->name) != MANGLING_NONE &&
           !cxx_name_is_replaceable(function->name);
}

const char *trampolines_loader(Arena *arena, const Trampolines *trampolines)
{
    Slots slots = assign_slots(arena, trampolines);
    Buffer rows = {.arena = arena};
    NameTable names = {{.arena = arena}, 1};
    for (uint32_t slot = 0; slot < slots.sharers.count; slot++) {
        const Trampoline *first = &trampolines->list.items[*lists_get(&slots.sharers, slot).items];
        const char *at = strchr(first->body, '@'),
                   *own = placeholder_plain_name(arena, &first->function);
        size_t body = add_name(&names, first->body, strcspn(first->body, "@"));
        size_t version = at ? add_name(&names, at + 1, strlen(at + 1)) : 0;
        size_t copy = is_inline(&first->function) ? add_name(&names, own, strlen(own)) : 0;
        buffer_printf(&rows, "    {%zu, %zu, %zu},\n", body, version, copy);
    }
    return embedded_fill(arena, "templates/split/lazy_loader.c.in",
                         STRINGS("IMAGES", embedded_find("templates/split/images.c.in")->text, "ID",
                                 slots.id, "ENTRY", trampolines->entry ? trampolines->entry : "",
                                 "HAS_ENTRY", trampolines->entry ? "1" : "0", "FILE",
                                 text_c_literal(arena, trampolines->file), "COUNT",
                                 text_format(arena, "%u", slots.sharers.count), "FUNCTIONS",
                                 buffer_text(&rows), "NAMES", buffer_text(&names.literals)));
}

Strings trampolines_compile_flags(Arena *arena, uint16_t machine)
{
    Strings flags = {0},
            all = STRINGS(placeholders_are_x86(machine) ? "-fcf-protection"
                                                        : "-mbranch-protection=standard",
                          "-fPIC", "-O1", "-fasynchronous-unwind-tables", "-fno-stack-protector",
                          "-fno-lto", "-w");
    vec_append(arena, &flags, all);
    return flags;
}

Placeholder trampolines_mention(Arena *arena, const Placeholder *symbol)
{
    return placeholder_optional_like(symbol, placeholder_plain_name(arena, symbol));
}
