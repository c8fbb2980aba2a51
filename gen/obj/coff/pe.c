// A PE file is a DOS stub, a COFF header, and directories of tables. The tables point to each other
// by address in memory, which the section table turns into places in the file.
#include "obj/coff/coff.h"

#include "base/map.h"

enum { HEADER_POINTER_AT = 0x3c, SIGNATURE_SIZE = 4, IS_DLL = 0x2000 };
enum { MAGIC_32 = 0x10b, MAGIC_64 = 0x20b, DIRECTORIES_32 = 96, DIRECTORIES_64 = 112 };
enum { DIRECTORY_EXPORTS = 0, DIRECTORY_IMPORTS = 1, DIRECTORY_DELAYED = 13, DIRECTORY_SIZE = 8 };
enum { IMPORT_SIZE = 20, DELAYED_SIZE = 32, MOST_SECTIONS = 1024 };

typedef struct {
    CoffFile coff;
    View directories;
    size_t pointer_size;
    size_t budget; // bytes of names yet allowed: tables that overlap must not multiply them
} Pe;

bool pe_detect(Bytes bytes)
{
    return BYTES_START(bytes, "MZ");
}

static const CoffSection *section_at(const Pe *pe, uint64_t address)
{
    EACH_REF (section, pe->coff.sections)
        if (address >= section->address && address - section->address < section->size)
            return section;
    return NULL;
}

// The bytes from `address` to the end of its section.
static View bytes_at(const Pe *pe, uint64_t address)
{
    const CoffSection *section = section_at(pe, address);
    if (!section)
        return view_slice(pe->directories, UINT64_MAX, 0);
    return view_from(section->bytes, address - section->address);
}

static View table_at(const Pe *pe, uint32_t address, uint32_t count, size_t size)
{
    return count ? view_table(bytes_at(pe, address), 0, count, size)
                 : view_slice(pe->directories, 0, 0);
}

static bool spend(Pe *pe, size_t size)
{
    if (size > pe->budget)
        return reading_damaged(pe->coff.reading);
    pe->budget -= size;
    return true;
}

static char *text_at(Pe *pe, uint64_t address)
{
    const char *text = *pe->directories.damaged ? "" : view_text(bytes_at(pe, address), 0);
    spend(pe, strlen(text));
    return text_copy(pe->coff.reading->arena, text);
}

// A directory's address; 0 if the file has none.
static uint32_t directory(const Pe *pe, size_t index)
{
    return index < view_count(pe->directories, DIRECTORY_SIZE)
               ? view_u32(pe->directories, index * DIRECTORY_SIZE)
               : 0;
}

static const char *ordinal_name(const Pe *pe, unsigned ordinal)
{
    return text_format(pe->coff.reading->arena, "#%u", ordinal);
}

// An address within the export table is that of text: `other.name`, or `other.#12`.
static void add_export(Pe *pe, const char *name, unsigned ordinal, uint32_t address)
{
    const Reading *reading = pe->coff.reading;
    Symbol symbol = {name, .ordinal = ordinal, .flags = SYMBOL_DEFINED | SYMBOL_EXPORTED};
    const CoffSection *section = section_at(pe, address);
    if (address - directory(pe, DIRECTORY_EXPORTS) < view_u32(pe->directories, 4)) {
        char *library = text_at(pe, address), *dot = strrchr(library, '.');
        if (dot)
            *dot = '\0';
        bool has_suffix = strlen(library) > 4 && library[strlen(library) - 4] == '.';
        symbol.library = has_suffix ? library : text_concat(reading->arena, library, ".dll");
        symbol.renamed = dot ? dot + 1 : name;
    } else if (section) {
        coff_describe(section, &symbol);
    }
    reading_add_symbol(reading, symbol);
}

static void read_exports(Pe *pe)
{
    View header = bytes_at(pe, directory(pe, DIRECTORY_EXPORTS));
    uint32_t base = view_u32(header, 16), named = view_u32(header, 24);
    View addresses = table_at(pe, view_u32(header, 28), view_u32(header, 20), 4);
    View names = table_at(pe, view_u32(header, 32), named, 4);
    View indexes = table_at(pe, view_u32(header, 36), named, 2);
    if (view_u32(header, 12))
        pe->coff.reading->object->soname = text_at(pe, view_u32(header, 12));

    size_t count = view_count(addresses, 4);
    bool *has_name = NEW_ARRAY(pe->coff.reading->scratch, bool, count + UINT16_MAX + 1);
    for (size_t i = 0; i < view_count(names, 4); i++) {
        uint16_t index = view_u16(indexes, i * 2);
        has_name[index] = true;
        add_export(pe, text_at(pe, view_u32(names, i * 4)), base + index,
                   view_u32(addresses, (size_t)index * 4));
    }
    for (size_t i = 0; i < count; i++)
        if (!has_name[i] && view_u32(addresses, i * 4))
            add_export(pe, ordinal_name(pe, base + (unsigned)i), base + (unsigned)i,
                       view_u32(addresses, i * 4));
}

static void read_imported_names(Pe *pe, const char *library, uint32_t address)
{
    View table = bytes_at(pe, address);
    size_t size = pe->pointer_size;
    for (uint64_t entry; (entry = view_number(table, 0, size)) && spend(pe, size);
         table = view_from(table, size)) {
        Symbol symbol = {.library = library, .flags = SYMBOL_DLLIMPORT};
        if (entry >> (8 * size - 1)) {
            symbol.ordinal = (uint16_t)entry;
            symbol.name = ordinal_name(pe, symbol.ordinal);
        } else {
            symbol.name = text_at(pe, entry + 2); // after a hint
        }
        reading_add_symbol(pe->coff.reading, symbol);
    }
}

static void read_imports(Pe *pe, bool is_delayed, Map *listed)
{
    const Reading *reading = pe->coff.reading;
    uint32_t address = directory(pe, is_delayed ? DIRECTORY_DELAYED : DIRECTORY_IMPORTS);
    if (!address)
        return;
    size_t size = is_delayed ? DELAYED_SIZE : IMPORT_SIZE, name_at = is_delayed ? 4 : 12;
    for (View entry = bytes_at(pe, address); view_u32(entry, name_at);
         entry = view_from(entry, size)) {
        const char *library = text_at(pe, view_u32(entry, name_at));
        if (map_add(reading->scratch, listed, library)) {
            vec_push(reading->arena, &reading->object->needed, library);
            if (is_delayed)
                vec_push(reading->arena, &reading->object->optional, library);
        }
        // Without a table of its own, the names are in the one that the loader overwrites.
        uint32_t names = is_delayed ? 0 : view_u32(entry, 0);
        read_imported_names(pe, library, names ? names : view_u32(entry, 16));
    }
}

// MinGW leaves a symbol table in what it links.
static void read_unexported(const CoffFile *file)
{
    const Reading *reading = file->reading;
    Map exported = {0};
    EACH_REF (symbol, reading->object->symbols)
        map_add(reading->scratch, &exported, symbol->name);
    for (size_t i = 0; i < coff_symbol_count(file);) {
        CoffSymbol entry = coff_symbol(file, i);
        i = entry.next;
        Symbol symbol = {.name = entry.name};
        coff_undecorate(reading->object, &symbol);
        if (entry.section && entry.storage == COFF_EXTERNAL && !map_get(&exported, symbol.name))
            vec_push(reading->arena, &reading->object->unexported, symbol.name);
    }
}

bool pe_read(const Reading *reading)
{
    View file = reading->file;
    uint64_t at = view_u32(file, HEADER_POINTER_AT);
    if (!BYTES_START(view_bytes(view_from(file, at)), "PE\0\0"))
        return reading_damaged(reading);
    View header = view_from(file, at + SIGNATURE_SIZE);
    View optional = view_slice(header, COFF_HEADER_SIZE, view_u16(header, 16));
    uint16_t magic = view_u16(optional, 0);
    Pe pe = {coff_open(reading, at + SIGNATURE_SIZE), .pointer_size = magic == MAGIC_64 ? 8 : 4,
             .budget = 4 * file.size};
    if ((magic != MAGIC_32 && magic != MAGIC_64) || pe.coff.sections.count > MOST_SECTIONS)
        return reading_damaged(reading);
    size_t directories = magic == MAGIC_64 ? DIRECTORIES_64 : DIRECTORIES_32;
    pe.directories =
        view_table(optional, directories, view_u32(optional, directories - 4), DIRECTORY_SIZE);

    reading->object->kind = view_u16(header, 18) & IS_DLL ? OBJECT_SHARED : OBJECT_EXECUTABLE;
    if (directory(&pe, DIRECTORY_EXPORTS))
        read_exports(&pe);
    Map listed = {0};
    read_imports(&pe, false, &listed);
    read_imports(&pe, true, &listed);
    if (!reading->options.symbols_only)
        read_unexported(&pe.coff);
    return true;
}
