// Each entry of `.gnu.lto_.symtab.ID` is
//
//     name\0  comdat\0  u8 definition  u8 visibility  u64 size  u32 slot
//
// and, since GCC 10, `.gnu.lto_.ext_symtab.ID` has a version byte and two more bytes for each.
#include "obj/lto/lto.h"

#include "base/map.h"

enum { DEFINED, DEFINED_WEAKLY, UNDEFINED, UNDEFINED_WEAKLY, COMMON };
enum { VISIBLE, PROTECTED };
enum { TYPE_FUNCTION = 1, TYPE_VARIABLE = 2, PLACE_BSS = 1 };
enum { ENTRY_SIZE = 14, EXTRA_SIZE = 2 };

bool gcc_lto_is_slim(const Object *object)
{
    return vec_any(object->symbols, symbol,
                   symbol.binding == BINDING_COMMON && text_equal(symbol.name, "__gnu_lto_slim"));
}

static Symbol take_symbol(View *table)
{
    Symbol symbol = {.name = view_take_text(table)};
    bool is_comdat = *view_take_text(table);
    uint8_t definition = view_u8(*table, 0), visibility = view_u8(*table, 1);
    *table->damaged |= definition > COMMON;
    *table = view_from(*table, ENTRY_SIZE);
    if (definition == UNDEFINED || definition == UNDEFINED_WEAKLY) {
        // Here -fvisibility=hidden may mark references too, so the mark means nothing.
        symbol.binding = definition == UNDEFINED ? BINDING_STRONG : BINDING_WEAK;
        return symbol;
    }
    symbol.flags = SYMBOL_DEFINED | (visibility <= PROTECTED ? SYMBOL_EXPORTED : 0);
    if (definition == COMMON)
        symbol.binding = BINDING_COMMON;
    else if (definition == DEFINED_WEAKLY || is_comdat)
        symbol.binding = BINDING_WEAK;
    return symbol;
}

static void read_table(const Reading *reading, View table, const View *extras)
{
    table = reading_keep(reading, table);
    for (size_t at = 1; table.size; at += EXTRA_SIZE) {
        Symbol symbol = take_symbol(&table);
        if (extras && view_holds(*extras, at, EXTRA_SIZE) && symbol.flags & SYMBOL_DEFINED) {
            uint8_t type = view_u8(*extras, at);
            symbol.kind = type == TYPE_FUNCTION   ? SYMBOL_FUNCTION
                          : type == TYPE_VARIABLE ? SYMBOL_DATA
                                                  : SYMBOL_UNKNOWN;
            if (type == TYPE_VARIABLE && view_u8(*extras, at + 1) == PLACE_BSS)
                symbol.flags |= SYMBOL_WRITABLE;
        }
        reading_split_version(reading, &symbol);
        reading_add_symbol(reading, symbol);
    }
}

void gcc_lto_read(const Reading *reading, NamedSections sections)
{
    reading->object->unread = "it is a slim LTO object, which holds no machine code";
    reading->object->symbols.count = 0; // there is only the marker
    Map extras = {0};
    EACH_REF (section, sections) {
        const char *id = text_after(section->name, ".gnu.lto_.ext_symtab");
        if (id)
            map_put(reading->scratch, &extras, id, &section->bytes);
    }
    bool found = false;
    EACH_REF (section, sections) {
        const char *id = text_after(section->name, ".gnu.lto_.symtab");
        if (id)
            read_table(reading, section->bytes, map_get(&extras, id));
        found |= id != NULL;
        reading->object->has_opaque_assembly |= text_starts(section->name, ".gnu.lto_.asm");
    }
    if (!found)
        reading_damaged(reading);
}
