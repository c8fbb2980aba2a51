// The header, section table and symbol table of COFF and PE files.
#include "obj/coff/coff.h"

#include "obj/cxx_name.h"

enum { BIG_HEADER_SIZE = 56, SYMBOL_SIZE = 18 };

const char *coff_arch(uint16_t machine)
{
    switch (machine) {
    case 0x8664:
        return "x86_64";
    case 0x14c:
        return "i386";
    case 0xaa64:
    case 0xa641:
        return "aarch64";
    case 0x1c4:
        return "arm";
    default:
        return NULL;
    }
}

// A long name is `/123`, or `//` and base 64: its offset among the strings.
static const char *section_name(const CoffFile *file, View header)
{
    static const char digits[] = COFF_BASE_64;
    const char *name =
        view_copy_text(file->reading->scratch, view_slice(header, 0, COFF_NAME_SIZE));
    if (*name != '/' || !file->strings.size)
        return name;
    if (name[1] != '/')
        return view_text(file->strings, strtoul(name + 1, NULL, 10));
    uint64_t offset = 0;
    for (const char *digit = name + 2; *digit; digit++)
        offset = offset * 64 + (uint64_t)(strchrnul(digits, *digit) - digits);
    return view_text(file->strings, offset);
}

static CoffSection read_section(const CoffFile *file, View header)
{
    View whole = file->reading->file;
    uint32_t in_memory = view_u32(header, 8), in_file = view_u32(header, 16);
    uint32_t contents = view_u32(header, 20), relocations = view_u32(header, 24);
    CoffSection section = {.name = section_name(file, header),
                           .flags = view_u32(header, 36),
                           .address = view_u32(header, 12),
                           .bytes = view_slice(whole, contents, contents ? in_file : 0)};
    section.size = section.address && in_memory ? in_memory : in_file;
    uint32_t count = view_u16(header, 32);
    if (section.flags & COFF_MANY_RELOCATIONS &&
        count == UINT16_MAX) { // the first entry has the count
        count = view_u32(whole, relocations) - 1;
        relocations += COFF_RELOCATION_SIZE;
    }
    section.relocations = view_table(whole, count ? relocations : 0, count, COFF_RELOCATION_SIZE);
    return section;
}

static void read_sections(CoffFile *file, View table)
{
    const Reading *reading = file->reading;
    View nothing = view_slice(table, 0, 0);
    vec_push(reading->scratch, &file->sections,
             (CoffSection){.name = "", .bytes = nothing, .relocations = nothing});
    for (size_t i = 0; i < view_count(table, COFF_SECTION_SIZE); i++) {
        CoffSection section = read_section(file, view_record(table, i, COFF_SECTION_SIZE));
        vec_push(reading->scratch, &file->sections, section);
        if (section.flags & (COFF_NOT_LINKED | COFF_DISCARDED))
            continue;
        SectionKind kind = section.flags & COFF_CODE               ? SECTION_CODE
                           : text_starts(section.name, ".nv_fatb") ? SECTION_GPU
                                                                   : SECTION_DATA;
        reading->object->sizes[kind] += section.size;
    }
}

CoffFile coff_open(const Reading *reading, uint64_t at)
{
    View whole = reading->file, header = view_from(whole, at);
    bool is_big = view_u32(header, 0) == 0xffff0000;
    CoffFile file = {reading, .symbol_size = is_big ? COFF_BIG_SYMBOL_SIZE : SYMBOL_SIZE};
    const char *arch = coff_arch(view_u16(header, is_big ? 6 : 0));
    reading->object->format = FORMAT_COFF;
    reading->object->arch = arch ? arch : "unknown";

    uint64_t symbols = view_u32(header, is_big ? 48 : 8);
    uint32_t count = symbols ? view_u32(header, is_big ? 52 : 12) : 0;
    file.symbols = view_table(whole, symbols, count, file.symbol_size);
    uint64_t strings = symbols + file.symbols.size;
    file.strings =
        reading_keep(reading, view_slice(whole, strings, symbols ? view_u32(whole, strings) : 0));

    uint64_t sections =
        is_big ? BIG_HEADER_SIZE : COFF_HEADER_SIZE + (uint64_t)view_u16(header, 16);
    count = is_big ? view_u32(header, 44) : view_u16(header, 2);
    read_sections(&file, view_table(header, sections, count, COFF_SECTION_SIZE));
    return file;
}

size_t coff_symbol_count(const CoffFile *file)
{
    return view_count(file->symbols, file->symbol_size);
}

CoffSymbol coff_symbol(const CoffFile *file, size_t index)
{
    size_t size = file->symbol_size;
    View entry = view_record(file->symbols, index, size);
    uint8_t extras = view_u8(entry, size - 1);
    CoffSymbol symbol = {
        .name = view_u32(entry, 0) || !view_u32(entry, 4)
                    ? view_copy_text(file->reading->arena, view_slice(entry, 0, COFF_NAME_SIZE))
                    : view_text(file->strings, view_u32(entry, 4)),
        .value = view_u32(entry, 8),
        .storage = view_u8(entry, size - 2),
        .type = view_u16(entry, size - 4),
        .extra = view_table(file->symbols, (index + 1) * size, extras, size),
        .next = index + 1 + extras,
    };
    bool is_big = size == COFF_BIG_SYMBOL_SIZE;
    uint32_t section = is_big ? view_u32(entry, 12) : view_u16(entry, 12);
    symbol.is_absolute = section > (is_big ? INT32_MAX : COFF_LAST_SMALL_SECTION);
    if (section < file->sections.count)
        symbol.section = section;
    else if (!symbol.is_absolute)
        reading_damaged(file->reading);
    return symbol;
}

bool coff_is_section_start(const CoffFile *file, const CoffSymbol *entry)
{
    return entry->storage == COFF_STATIC && entry->section && entry->extra.size &&
           text_equal(entry->name, file->sections.items[entry->section].name);
}

void coff_describe(const CoffSection *section, Symbol *symbol)
{
    if (section->flags & (COFF_CODE | COFF_EXECUTABLE)) {
        symbol->kind = SYMBOL_FUNCTION;
        return;
    }
    symbol->kind = text_starts(section->name, ".tls") ? SYMBOL_THREAD_DATA : SYMBOL_DATA;
    // MSVC's type descriptors are writable only to cache their names.
    bool is_msvc_table =
        cxx_name_mangling(symbol->name) == MANGLING_MSVC && cxx_name_is_table(symbol->name);
    if (section->flags & COFF_WRITABLE && !is_msvc_table)
        symbol->flags |= SYMBOL_WRITABLE;
}

void coff_undecorate(const Object *object, Symbol *symbol)
{
    const char *imported = text_after(symbol->name, "__imp_");
    if (imported) {
        symbol->name = imported;
        symbol->flags |= SYMBOL_DLLIMPORT;
    }
    if (text_equal(object->arch, "i386"))
        symbol->name = reading_unprefixed(symbol->name);
}
