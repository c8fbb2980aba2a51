// The header, the table of sections, each one's bytes and relocations, the symbols, their names.
#include "obj/coff/module.h"

enum { MACHINE = 0x8664, LONGEST_DECIMAL = 9999999 };

typedef struct {
    const Module *module;
    Buffer *out, strings;
    uint32_t *section_number, *symbol_number; // by index; 0 and NONE for what is not written
    uint32_t section_count, symbol_count;
    bool is_big;
} ModuleWriter;

static bool can_be_written(const Module *module, const ModuleSymbol *symbol)
{
    if (symbol->storage == COFF_WEAK_EXTERNAL)
        symbol = &module->symbols.items[symbol->fallback];
    return !module_section_of(module, symbol)->is_dropped;
}

static bool has_extra(const Module *module, size_t index)
{
    const ModuleSymbol *symbol = &module->symbols.items[index];
    return symbol->storage == COFF_WEAK_EXTERNAL ||
           module_section_of(module, symbol)->symbol == index;
}

static void number_all(ModuleWriter *writer, Arena *scratch)
{
    const Module *module = writer->module;
    const ModuleSymbol *symbols = module->symbols.items;
    bool *is_used = NEW_ARRAY(scratch, bool, module->symbols.count);
    writer->section_number = NEW_ARRAY(scratch, uint32_t, module->sections.count);
    for (size_t i = 1; i < module->sections.count; i++) {
        if (module->sections.items[i].is_dropped)
            continue;
        writer->section_number[i] = ++writer->section_count;
        EACH (relocation, module->sections.items[i].relocations)
            is_used[relocation.symbol] = true;
    }
    for (size_t i = 0; i < module->symbols.count; i++) {
        is_used[i] |=
            symbols[i].is_pinned || (symbols[i].section && symbols[i].section != MODULE_ABSOLUTE);
        if (is_used[i] && symbols[i].storage == COFF_WEAK_EXTERNAL)
            is_used[symbols[i].fallback] = true;
    }
    writer->symbol_number = numbers_filled(scratch, module->symbols.count, NONE);
    for (size_t i = 0; i < module->symbols.count; i++) {
        if (is_used[i] && can_be_written(module, &symbols[i])) {
            writer->symbol_number[i] = writer->symbol_count;
            writer->symbol_count += 1 + has_extra(module, i);
        }
    }
    writer->is_big = writer->section_count > COFF_LAST_SMALL_SECTION;
}

static void put(ModuleWriter *writer, uint64_t number, size_t size)
{
    buffer_add_number(writer->out, number, size);
}

static void put_short_name(ModuleWriter *writer, const char *name)
{
    buffer_add(writer->out, name);
    put(writer, 0, COFF_NAME_SIZE - strlen(name));
}

static size_t add_string(ModuleWriter *writer, const char *text)
{
    size_t offset = sizeof(uint32_t) + writer->strings.size;
    buffer_add_bytes(&writer->strings, text, strlen(text) + 1);
    return offset;
}

static const char *short_section_name(ModuleWriter *writer, const char *name)
{
    if (strlen(name) <= COFF_NAME_SIZE)
        return name;
    size_t offset = add_string(writer, name);
    if (offset <= LONGEST_DECIMAL)
        return text_format(writer->strings.arena, "/%zu", offset);
    char *coded = text_copy(writer->strings.arena, "//AAAAAA");
    for (char *digit = coded + COFF_NAME_SIZE; offset; offset /= 64)
        *--digit = COFF_BASE_64[offset % 64];
    return coded;
}

static uint32_t count_relocations(const ModuleWriter *writer, const ModuleSection *section)
{
    uint32_t count = 0;
    EACH (relocation, section->relocations)
        count += writer->symbol_number[relocation.symbol] != NONE;
    return count;
}

// `at` is where the contents will go. Returns where they will end.
static size_t put_section_header(ModuleWriter *writer, const ModuleSection *section, size_t at)
{
    uint32_t count = count_relocations(writer, section);
    bool has_many = count >= UINT16_MAX;
    put_short_name(writer, short_section_name(writer, section->name));
    put(writer, 0, 8);
    put(writer, section->size, 4);
    put(writer, section->bytes.size ? at : 0, 4);
    put(writer, count ? at + section->bytes.size : 0, 4);
    put(writer, 0, 4);
    put(writer, has_many ? UINT16_MAX : count, 4);
    put(writer,
        (section->flags & ~(uint32_t)COFF_MANY_RELOCATIONS) |
            (has_many ? COFF_MANY_RELOCATIONS : 0),
        4);
    return at + section->bytes.size + (size_t)(count + has_many) * COFF_RELOCATION_SIZE;
}

static void put_contents(ModuleWriter *writer, const ModuleSection *section)
{
    uint32_t count = count_relocations(writer, section);
    buffer_add_bytes(writer->out, section->bytes.data, section->bytes.size);
    if (count >= UINT16_MAX)
        put(writer, count + 1, COFF_RELOCATION_SIZE);
    EACH (relocation, section->relocations) {
        if (writer->symbol_number[relocation.symbol] == NONE)
            continue;
        put(writer, relocation.offset, 4);
        put(writer, writer->symbol_number[relocation.symbol], 4);
        put(writer, relocation.type, 2);
    }
}

static void put_extra(ModuleWriter *writer, const ModuleSymbol *symbol)
{
    if (symbol->storage == COFF_WEAK_EXTERNAL) {
        put(writer, writer->symbol_number[symbol->fallback], 4);
        put(writer, symbol->search, writer->is_big ? 16 : 14);
        return;
    }
    const ModuleSection *section = module_section_of(writer->module, symbol);
    uint32_t count = count_relocations(writer, section);
    uint32_t leader =
        section->selection == COFF_SELECT_ASSOCIATIVE ? writer->section_number[section->leader] : 0;
    put(writer, section->size, 4);
    put(writer, count < UINT16_MAX ? count : UINT16_MAX, 8);
    put(writer, leader, 2);
    put(writer, section->selection, 2);
    put(writer, leader >> 16, writer->is_big ? 4 : 2);
}

static void put_symbol(ModuleWriter *writer, size_t index)
{
    const ModuleSymbol *symbol = &writer->module->symbols.items[index];
    bool is_extended = has_extra(writer->module, index);
    if (strlen(symbol->name) <= COFF_NAME_SIZE)
        put_short_name(writer, symbol->name);
    else
        put(writer, (uint64_t)add_string(writer, symbol->name) << 32, COFF_NAME_SIZE);
    put(writer, symbol->value, 4);
    put(writer,
        symbol->section == MODULE_ABSOLUTE ? UINT32_MAX : writer->section_number[symbol->section],
        writer->is_big ? 4 : 2);
    put(writer, symbol->type, 2);
    put(writer, symbol->storage, 1);
    put(writer, is_extended, 1);
    if (is_extended)
        put_extra(writer, symbol);
}

// Returns the place of the pointer to the symbols.
static size_t put_header(ModuleWriter *writer)
{
    enum { BIG_VERSION = 2 };
    if (writer->is_big) {
        buffer_add_bytes(writer->out, COFF_ANONYMOUS_HEADER, 4);
        put(writer, BIG_VERSION, 2);
        put(writer, MACHINE, 6);
        buffer_add(writer->out, COFF_BIG_CLASS);
        put(writer, 0, 16);
    } else {
        put(writer, MACHINE, 2);
    }
    put(writer, writer->section_count, writer->is_big ? 4 : 6);
    size_t pointer_at = writer->out->size;
    put(writer, 0, 4);
    put(writer, writer->symbol_count, writer->is_big ? 4 : 8);
    return pointer_at;
}

void module_write(Buffer *out, const Module *module)
{
    Arena scratch = {0};
    ModuleWriter writer = {module, out, .strings.arena = &scratch};
    number_all(&writer, &scratch);
    size_t start = out->size, pointer_at = put_header(&writer);
    size_t at = out->size - start + (size_t)writer.section_count * COFF_SECTION_SIZE;
    for (size_t i = 1; i < module->sections.count; i++)
        if (writer.section_number[i])
            at = put_section_header(&writer, &module->sections.items[i], at);
    buffer_set_number(out, pointer_at, at, 4);
    for (size_t i = 1; i < module->sections.count; i++)
        if (writer.section_number[i])
            put_contents(&writer, &module->sections.items[i]);
    for (size_t i = 0; i < module->symbols.count; i++)
        if (writer.symbol_number[i] != NONE)
            put_symbol(&writer, i);
    put(&writer, sizeof(uint32_t) + writer.strings.size, 4);
    buffer_add_bytes(out, writer.strings.data, writer.strings.size);
    arena_free(&scratch);
}
