// An import library has one member for each export of a DLL, and a few that start and end its
// import table. Each is read as a shared object with that one export, or with none.
#include "obj/coff/coff.h"

enum { SHORT_HEADER_SIZE = 20, TYPE_MASK = 3, TYPE_CODE = 0 };

bool coff_import_detect(Bytes bytes)
{
    return BYTES_START(bytes, "\0\0\xff\xff\0\0");
}

static void add_export(const Reading *reading, const char *name, SymbolKind kind)
{
    Symbol symbol = {.name = name, .kind = kind};
    coff_undecorate(reading->object, &symbol);
    symbol.flags = SYMBOL_DEFINED | SYMBOL_EXPORTED;
    reading_add_symbol(reading, symbol);
}

bool coff_import_read(const Reading *reading)
{
    View header = reading->file;
    View names = view_slice(header, SHORT_HEADER_SIZE, view_u32(header, 12));
    names = reading_keep(reading, names);
    const char *arch = coff_arch(view_u16(header, 6)), *name = view_take_text(&names);
    Object *object = reading->object;
    object->format = FORMAT_COFF;
    object->kind = OBJECT_SHARED;
    object->arch = arch ? arch : "unknown";
    object->soname = view_take_text(&names);
    bool is_code = (view_u16(header, 18) & TYPE_MASK) == TYPE_CODE;
    add_export(reading, name, is_code ? SYMBOL_FUNCTION : SYMBOL_DATA);
    return true;
}

// A real object may have import sections too, after `ld -r`; but it has more code than one jump.
bool coff_import_is_long(const CoffFile *file)
{
    enum { LONGEST_JUMP = 16 };
    return file->reading->object->sizes[SECTION_CODE] <= LONGEST_JUMP &&
           vec_any(file->sections, section, text_starts(section.name, ".idata$"));
}

void coff_import_read_long(const CoffFile *file)
{
    const Reading *reading = file->reading;
    Object *object = reading->object;
    SymbolKind kind = object->sizes[SECTION_CODE] ? SYMBOL_FUNCTION : SYMBOL_DATA;
    object->kind = OBJECT_SHARED;
    memset(object->sizes, 0, sizeof object->sizes);
    for (size_t i = 0; i < coff_symbol_count(file);) {
        CoffSymbol symbol = coff_symbol(file, i);
        i = symbol.next;
        if (!symbol.section || symbol.storage != COFF_EXTERNAL)
            continue;
        if (text_starts(symbol.name, "__imp_"))
            add_export(reading, symbol.name, kind);
        else if (text_ends(symbol.name, "_iname"))
            object->soname =
                view_copy_text(reading->arena, file->sections.items[symbol.section].bytes);
    }
}
