#include "obj/macho/macho.h"

#include "obj/dwarf/debug_info.h"
#include "obj/layout.h"

enum { TYPE_DEBUG = 0xe0, SECTION_THREAD_VARIABLES = 0x13, LAST_PLAIN_SECTION = 0x1 };
enum { IS_RELATIVE = 1 << 24, TYPE_SHIFT = 28 }; // in a relocation

MachoEntry macho_entry(const MachoFile *file, size_t index)
{
    View record = view_record(file->symbols, index, 8 + file->word);
    MachoEntry entry = {"", view_u8(record, 4), view_u16(record, 6), 0,
                        view_number(record, 8, file->word)};
    if (entry.type & TYPE_DEBUG)
        return entry;
    entry.name = view_text(file->strings, view_u32(record, 0));
    if ((entry.type & MACHO_PLACE) == MACHO_IN_SECTION)
        entry.section = view_u8(record, 5);
    if (entry.section >= file->sections.count)
        entry.section = reading_damaged(file->reading);
    return entry;
}

void macho_describe(const MachoSection *section, Symbol *symbol)
{
    uint32_t type = section->flags & MACHO_SECTION_TYPE;
    symbol->kind = section->flags & MACHO_CODE        ? SYMBOL_FUNCTION
                   : type == SECTION_THREAD_VARIABLES ? SYMBOL_THREAD_DATA
                                                      : SYMBOL_DATA;
    if (text_equal(section->segment, "__DATA") && !text_equal(section->name, "__const") &&
        !text_starts(section->name, "__objc_") &&
        (type <= LAST_PLAIN_SECTION || type == SECTION_THREAD_VARIABLES))
        symbol->flags |= SYMBOL_WRITABLE;
}

static Symbol describe_reference(const MachoFile *file, const MachoEntry *entry, Symbol symbol)
{
    size_t library = entry->details >> 8;
    if (file->is_two_level && library && library <= file->libraries.count)
        symbol.library = file->libraries.items[library - 1];
    if (entry->details & MACHO_WEAK_REFERENCE)
        symbol.binding = BINDING_WEAK;
    return symbol;
}

static Symbol describe(const MachoFile *file, const MachoEntry *entry)
{
    Symbol symbol = {.name = reading_unprefixed(entry->name)};
    bool is_common = !(entry->type & MACHO_PLACE);
    if (is_common && !entry->value)
        return describe_reference(file, entry, symbol);
    symbol.flags = SYMBOL_DEFINED;
    // Both weak bits together let the linker hide an inline function whose address is not taken.
    uint16_t weakness =
        is_common ? 0 : entry->details & (MACHO_WEAK_DEFINITION | MACHO_WEAK_REFERENCE);
    if ((entry->type & (MACHO_EXTERNAL | MACHO_PRIVATE)) == MACHO_EXTERNAL &&
        weakness != (MACHO_WEAK_DEFINITION | MACHO_WEAK_REFERENCE))
        symbol.flags |= SYMBOL_EXPORTED;
    symbol.binding = !(entry->type & MACHO_EXTERNAL)    ? BINDING_LOCAL
                     : is_common                        ? BINDING_COMMON
                     : weakness & MACHO_WEAK_DEFINITION ? BINDING_WEAK
                                                        : BINDING_STRONG;
    if (is_common) {
        symbol.kind = SYMBOL_DATA;
        symbol.size = entry->value;
        symbol.flags |= SYMBOL_WRITABLE;
    } else if (entry->section) {
        macho_describe(&file->sections.items[entry->section], &symbol);
    }
    return symbol;
}

// The loader does not read the symbol table, so it may have been stripped of anything.
static void read_image(const MachoFile *file, size_t count)
{
    const Reading *reading = file->reading;

    for (size_t i = 0; i < count; i++) {
        MachoEntry entry = macho_entry(file, i);
        if (!*entry.name)
            continue;
        Symbol symbol = describe(file, &entry);
        bool is_import = !(symbol.flags & SYMBOL_DEFINED),
             is_export = symbol.flags & SYMBOL_EXPORTED;

        if (is_import || (is_export && !file->exports.size))
            reading_add_symbol(reading, symbol);
        else if (!is_export && !reading->options.symbols_only)
            vec_push(reading->arena, &reading->object->unexported, symbol.name);
    }
    if (file->exports.size)
        macho_read_exports(file);
    macho_read_imports(file);
}

static Role role_of(const MachoSection *section)
{
    if (section->flags & MACHO_DEBUG)
        return ROLE_NONE;
    if (section->flags & MACHO_CODE)
        return ROLE_CODE;
    if ((section->flags & MACHO_SECTION_TYPE) == MACHO_INITIALIZERS)
        return ROLE_INITIALIZERS;
    return text_equal(section->name, "__gcc_except_tab") ? ROLE_EXCEPTIONS : ROLE_DATA;
}

static bool is_through_got(const MachoFile *file, uint32_t info)
{
    enum { X86_LOAD = 3, X86_OTHER = 4, ARM_PAGE = 5, ARM_OFFSET = 6 };
    uint32_t type = info >> TYPE_SHIFT;
    return text_starts(file->reading->object->arch, "x86_64")
               ? type == X86_LOAD || type == X86_OTHER
               : type == ARM_PAGE || type == ARM_OFFSET;
}

// The labels after the `count` symbols are the starts of the sections.
static void read_references(const MachoFile *file, size_t index, size_t count, Layout *layout)
{
    const MachoSection *source = &file->sections.items[index];
    Section *section = &layout->sections.items[index];
    *section = (Section){role_of(source), source->bytes, .size = source->size};
    section->priority = section->role == ROLE_INITIALIZERS ? PRIORITY_LAST : 0;
    layout->labels.items[count + index].section = index;
    size_t total = section->role ? view_count(source->relocations, MACHO_RELOCATION_SIZE) : 0;
    for (size_t i = 0; i < total; i++) {
        View entry = view_record(source->relocations, i, MACHO_RELOCATION_SIZE);
        uint32_t offset = view_u32(entry, 0), info = view_u32(entry, 4),
                 target = info & MACHO_TARGET_MASK;
        Reference reference = {offset, target, .is_indirect = is_through_got(file, info)};
        if (offset > INT32_MAX) // the scattered form, of 32-bit code
            continue;
        size_t listed = info & MACHO_IS_SYMBOL && target < count
                            ? layout->labels.items[target].symbol
                            : NOT_LISTED;
        if (listed != NOT_LISTED && macho_is_near(file, source, i))
            file->reading->object->symbols.items[listed].flags |= SYMBOL_NEAR;
        if (!(info & MACHO_IS_SYMBOL)) { // of these, only plain pointers are of use
            if (info >> TYPE_SHIFT || info & IS_RELATIVE || target >= file->sections.count ||
                !view_holds(source->bytes, offset, file->word))
                continue;
            reference.label += count;
            reference.addend = view_number(source->bytes, offset, file->word) -
                               file->sections.items[target].address;
        }
        vec_push(file->reading->scratch, &section->references, reference);
    }
}

static void read_object(const MachoFile *file, size_t count)
{
    const Reading *reading = file->reading;
    Layout layout = layout_make(reading, file->sections.count, count + file->sections.count);
    for (size_t i = 0; i < count; i++) {
        MachoEntry entry = macho_entry(file, i);
        Label *label = &layout.labels.items[i];
        label->section = entry.section;
        label->offset = entry.value - file->sections.items[entry.section].address;
        label->is_local = !(entry.type & MACHO_EXTERNAL);
        if (label->is_local && *entry.name != '_') // the assembler's own
            continue;
        Symbol symbol = describe(file, &entry);
        label->name = symbol.name;
        label->symbol = reading_add_symbol(reading, symbol);
    }
    if (reading->options.symbols_only)
        return;
    for (size_t i = 1; i < file->sections.count; i++)
        read_references(file, i, count, &layout);
    layout_find_facts(&layout);
    macho_find_gathered(file);
    if (reading->options.debug_info)
        debug_info_digest(reading->arena, reading->object, view_bytes(reading->file));
}

void macho_read_symbols(const MachoFile *file)
{
    size_t count = view_count(file->symbols, 8 + file->word);
    if (file->reading->object->kind == OBJECT_RELOCATABLE)
        read_object(file, count);
    else
        read_image(file, count);
}
