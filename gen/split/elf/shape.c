#include "split/elf/shape.h"

#include "graph/summary.h"

static void add_object(Codec *codec, const Object *whole)
{
    Object object = *whole;
    object.path = "";
    object.member = NULL;
    object.extent = (Extent){0};
    // The size of GPU code decides where it goes, so that one stays.
    object.sizes[SECTION_CODE] = object.sizes[SECTION_DATA] = 0;
    memset(&object.symbols, 0, sizeof object.symbols);
    vec_append(codec->out->arena, &object.symbols, whole->symbols);
    EACH_REF (symbol, object.symbols)
        if (symbol->kind == SYMBOL_FUNCTION)
            symbol->size = 0;
    summary_code(codec, &(Objects){&object, 1, 0});
}

static void add_array(Codec *codec, const void *items, size_t count, size_t item_size)
{
    buffer_add_bytes(codec->out, items, codec_number(codec, count) * item_size);
}

// The name is hashed with the object's symbols, and so is left out here.
static void add_global(Codec *codec, const Placeholder *symbol)
{
    uint64_t numbers[] = {symbol->section, symbol->info,      symbol->storage, symbol->scope,
                          symbol->size,    symbol->alignment, symbol->value};
    enum { ABOUT_PLACE = 3 };
    bool is_code = symbol->storage && !placeholder_may_be_data(symbol);
    size_t count = COUNT_OF(numbers) - (is_code ? ABOUT_PLACE : 0);
    add_array(codec, numbers, count, sizeof *numbers);
}

static void add_outline(Codec *codec, const Outline *outline)
{
    codec_number(codec, outline->has_debug_info);
    codec_number(codec, outline->globals.count);
    EACH_REF (global, outline->globals)
        add_global(codec, &global->symbol);
    codec_number(codec, outline->near_addresses.count);
    EACH (address, outline->near_addresses) {
        codec_number(codec, address.global);
        codec_number(codec, (uint64_t)address.offset);
    }
    codec_number(codec, outline->groups.count);
    EACH (group, outline->groups) {
        codec_text(codec, &group.signature);
        codec_number(codec, group.section);
    }
    codec_number(codec, outline->hooks.count);
    EACH (array, outline->hooks) {
        uint32_t numbers[] = {array.section, array.count, array.priority, array.finalizes};
        add_array(codec, numbers, COUNT_OF(numbers), sizeof *numbers);
    }
    codec_number(codec, outline->libraries.count);
    EACH (library, outline->libraries)
        codec_text(codec, &library);
    codec_number(codec, outline->warnings.count);
    EACH (warning, outline->warnings) {
        codec_text(codec, &warning.section);
        codec_text(codec, &warning.text);
    }
    const Lists *uses = &outline->uses;
    add_array(codec, outline->group_of, outline->section_count, sizeof *outline->group_of);
    add_array(codec, outline->is_root, outline->section_count, sizeof *outline->is_root);
    add_array(codec, uses->starts, outline->section_count, sizeof *uses->starts);
    add_array(codec, uses->items, uses->starts[uses->count], sizeof *uses->items);
}

uint64_t shape_hash(const Object *object, const Outline *outline)
{
    Arena scratch = {0};
    Buffer shape = {.arena = &scratch};
    Codec codec = {.out = &shape};
    add_object(&codec, object);
    if (outline)
        add_outline(&codec, outline);
    uint64_t hash = text_hash(shape.data, shape.size);
    arena_free(&scratch);
    return hash;
}
