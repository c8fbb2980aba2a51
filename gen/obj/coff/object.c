// Relocatable COFF objects, from MinGW and from MSVC-compatible compilers.
#include "obj/coff/coff.h"

#include "base/map.h"
#include "obj/dwarf/debug_info.h"
#include "obj/layout.h"
#include "obj/lto/lto.h"

enum { CLASS_AT = 12, SELECTION_AT = 14 };

bool coff_detect(Bytes bytes)
{
    if (BYTES_START(bytes, COFF_ANONYMOUS_HEADER))
        return !coff_import_detect(bytes);
    return bytes.size >= 2 && coff_arch((uint16_t)(bytes.data[0] | bytes.data[1] << 8));
}

// GNU as names a weak reference's default after the file's first symbol, which may be an inline
// function that other files start with too. Linkers accept any number of equal absolute symbols.
static bool is_default_zero(const CoffSymbol *entry)
{
    return entry->is_absolute && text_starts(entry->name, ".weak.");
}

static Symbol describe(const CoffFile *file, CoffSymbol *entry, const bool *mergeable)
{
    Symbol symbol = {.name = entry->name};
    coff_undecorate(file->reading->object, &symbol);
    if (entry->storage == COFF_WEAK_EXTERNAL) {
        // It stands for a default: a weak definition's code, zero for a weak reference, or another
        // name.
        symbol.binding = BINDING_WEAK;
        *entry = coff_symbol(file, view_u32(entry->extra, 0));
        if (entry->section || !entry->is_absolute)
            symbol.flags |= SYMBOL_DEFINED | SYMBOL_DECLARED_WEAK;
        if (!entry->section)
            return symbol;
        symbol.flags |= SYMBOL_WEAK_DEFAULT;
    } else if (entry->storage != COFF_EXTERNAL || is_default_zero(entry)) {
        symbol.binding = BINDING_LOCAL;
    } else if (mergeable[entry->section] || (entry->section && symbol.flags & SYMBOL_DLLIMPORT)) {
        symbol.binding = BINDING_WEAK;
    } else if (!entry->section && !entry->is_absolute && entry->value) {
        return (Symbol){symbol.name, .size = entry->value, .kind = SYMBOL_DATA,
                        .binding = BINDING_COMMON, .flags = SYMBOL_DEFINED | SYMBOL_WRITABLE};
    }
    if (entry->section || entry->is_absolute)
        symbol.flags |= SYMBOL_DEFINED;
    if (entry->section && !(symbol.flags & SYMBOL_DLLIMPORT))
        coff_describe(&file->sections.items[entry->section], &symbol);
    return symbol;
}

static void read_symbols(const CoffFile *file, Layout *layout)
{
    // Function-level linking puts everything in a COMDAT, but of a kind that allows no second copy.
    bool *mergeable = NEW_ARRAY(file->reading->scratch, bool, file->sections.count);
    for (size_t i = 0; i < file->sections.count; i++)
        mergeable[i] = file->sections.items[i].flags & COFF_COMDAT;
    for (size_t i = 0, next; i < coff_symbol_count(file); i = next) {
        CoffSymbol entry = coff_symbol(file, i);
        Label *label = &layout->labels.items[i];
        next = entry.next;
        if (coff_is_section_start(file, &entry)) {
            mergeable[entry.section] &=
                view_u8(entry.extra, SELECTION_AT) != COFF_SELECT_NO_DUPLICATES;
        } else if (entry.storage == COFF_EXTERNAL || entry.storage == COFF_WEAK_EXTERNAL ||
                   (entry.storage == COFF_STATIC && !strchr(".$", *entry.name))) {
            Symbol symbol = describe(file, &entry, mergeable);
            label->name = symbol.name;
            label->is_local = symbol.binding == BINDING_LOCAL;
            label->symbol = reading_add_symbol(file->reading, symbol);
        }
        label->section = entry.section;
        label->offset = entry.value;
    }
}

// GCC emits a copy of a dllimport inline variable, but its code goes through the import slot.
static void ignore_imported_copies(const Reading *reading)
{
    Map imported = {0};
    EACH_REF (symbol, reading->object->symbols)
        if ((symbol->flags & (SYMBOL_DLLIMPORT | SYMBOL_DEFINED)) == SYMBOL_DLLIMPORT)
            map_add(reading->scratch, &imported, symbol->name);
    EACH_REF (symbol, reading->object->symbols)
        if (symbol->binding == BINDING_WEAK && (symbol->flags & SYMBOL_WRITABLE) &&
            map_get(&imported, symbol->name))
            symbol->flags &= ~(unsigned)SYMBOL_WRITABLE;
}

static Role role_of(const CoffSection *section)
{
    if (section->flags & (COFF_NOT_LINKED | COFF_DISCARDED))
        return ROLE_NONE;
    if (section->flags & COFF_CODE)
        return ROLE_CODE;
    if (text_starts(section->name, ".xdata") || text_starts(section->name, ".gcc_except_table"))
        return ROLE_EXCEPTIONS;
    bool runs = text_starts(section->name, ".ctors") || text_starts(section->name, ".CRT$XC");
    return runs ? ROLE_INITIALIZERS : ROLE_DATA;
}

// The addend is in the bytes that are patched, which on ARM may be an instruction.
static uint64_t addend_of(const CoffFile *file, const Section *section, View relocation)
{
    uint32_t offset = view_u32(relocation, 0);
    uint16_t type = view_u16(relocation, 8);
    bool is_x86 = text_equal(file->reading->object->arch, "x86_64"),
         in_code = section->role == ROLE_CODE;
    if ((in_code && !is_x86) || !view_holds(section->bytes, offset, 4))
        return 0;
    int64_t addend = (int32_t)view_u32(section->bytes, offset);
    // The linker counts from the end of the four bytes, as code does and data does not.
    return (uint64_t)(is_x86 && !in_code && type == COFF_REL32 ? addend - 4 : addend);
}

// Whether the relocation would stop the symbol's winner from being in another file. A copy of a
// constant serves as well as the winner, and an import slot is made where it is used.
static bool is_near(const CoffSection *section, View relocation, const Symbol *symbol)
{
    CoffReach reach = coff_reach(section->name, section->flags, view_bytes(section->bytes),
                                 view_u32(relocation, 0), view_u16(relocation, 8));
    bool is_copy = symbol->binding == BINDING_WEAK && !(symbol->flags & SYMBOL_DECLARED_WEAK);
    if (symbol->flags & SYMBOL_DLLIMPORT || (is_copy && coff_is_constant(symbol)))
        return false;
    return reach == COFF_REACH_NEAR || (reach == COFF_REACH_HANDLER && symbol->kind == SYMBOL_DATA);
}

static void find_bonds(const CoffFile *file, const Layout *layout)
{
    Object *object = file->reading->object;
    EACH_REF (section, file->sections) {
        const char *gathered = coff_gathered_name(file->reading->arena, section);
        if (gathered)
            strings_add(file->reading->arena, &object->gathered, gathered);
        for (size_t i = 0; i < view_count(section->relocations, COFF_RELOCATION_SIZE); i++) {
            View entry = view_record(section->relocations, i, COFF_RELOCATION_SIZE);
            uint32_t label = view_u32(entry, 4);
            size_t index =
                label < layout->labels.count ? layout->labels.items[label].symbol : NOT_LISTED;
            if (index != NOT_LISTED && is_near(section, entry, &object->symbols.items[index]))
                object->symbols.items[index].flags |= SYMBOL_NEAR;
        }
    }
}

// The linker sorts `list$a`, `list$m` and `list$z`, so a file with two of them marks the ends.
static void find_brackets(const CoffFile *file)
{
    const Reading *reading = file->reading;
    Map firsts = {0};
    EACH_REF (section, file->sections) {
        const char *list = coff_gathered_name(reading->arena, section);
        const char **first = list ? (const char **)map_slot(reading->scratch, &firsts, list) : NULL;
        if (first && !*first)
            *first = section->name;
        else if (first && !text_equal(*first, section->name) && !(section->flags & COFF_COMDAT))
            strings_add(reading->arena, &reading->object->bracketed, list);
    }
}

static void read_references(const CoffFile *file, Layout *layout)
{
    for (size_t i = 1; i < file->sections.count; i++) {
        const CoffSection *source = &file->sections.items[i];
        Section *section = &layout->sections.items[i];
        *section = (Section){role_of(source), source->bytes, .size = source->size,
                             .priority = layout_priority(source->name, ".CRT$XCU", ".ctors"),
                             .exit_priority = layout_priority(source->name, ".CRT$XTX", ".dtors")};
        size_t count = section->role ? view_count(source->relocations, COFF_RELOCATION_SIZE) : 0;
        for (size_t j = 0; j < count; j++) {
            View entry = view_record(source->relocations, j, COFF_RELOCATION_SIZE);
            vec_push(file->reading->scratch, &section->references,
                     (Reference){view_u32(entry, 0), view_u32(entry, 4),
                                 addend_of(file, section, entry), false});
        }
    }
}

// Code finds another file's variable in an import slot, or in MinGW's `.refptr.NAME`.
static void see_through_slots(const Layout *layout)
{
    const Symbol *symbols = layout->reading->object->symbols.items;
    EACH_REF (section, layout->sections) {
        for (size_t i = 0; section->role == ROLE_CODE && i < section->references.count; i++) {
            Reference *reference = &section->references.items[i];
            const Label *label = layout_label(layout, reference);
            References held = layout->sections.items[label->section].references;
            bool is_pointer =
                label->name && text_starts(label->name, ".refptr.") && held.count == 1;
            if (is_pointer)
                reference->label = held.items->label;
            reference->is_indirect =
                is_pointer ||
                (label->symbol != NOT_LISTED && symbols[label->symbol].flags & SYMBOL_DLLIMPORT);
        }
    }
}

static void read_lto_tables(const CoffFile *file)
{
    NamedSections sections = {0};
    EACH_REF (section, file->sections)
        vec_push(file->reading->scratch, &sections, (NamedSection){section->name, section->bytes});
    gcc_lto_read(file->reading, sections);
    file->reading->object->has_lto_code = true;
    // The tables do not say what is dllexport, so nothing may be taken for unexported.
    file->reading->object->unread =
        "it is a slim LTO object, which shows neither machine code nor dllexport and dllimport";
}

// In an import library, `f == _f` is a member with no contents, which gives `_f` a second name.
static void take_for_import_alias(const Reading *reading)
{
    Object *object = reading->object;
    if (!object->member || sections_total(object->sizes) ||
        !vec_any(object->symbols, symbol, symbol.flags & SYMBOL_DECLARED_WEAK))
        return;
    object->kind = OBJECT_SHARED;
    vec_filter(&object->symbols, symbol, symbol.flags & SYMBOL_DECLARED_WEAK);
    EACH_REF (symbol, object->symbols)
        symbol->flags = SYMBOL_DEFINED | SYMBOL_EXPORTED;
}

bool coff_read(const Reading *reading)
{
    if (BYTES_START(view_bytes(reading->file), COFF_ANONYMOUS_HEADER) &&
        !BYTES_START(view_bytes(view_from(reading->file, CLASS_AT)), COFF_BIG_CLASS))
        return reading_fail(reading, "this COFF file is damaged, or was compiled with MSVC's /GL");
    CoffFile file = coff_open(reading, 0);
    if (coff_import_is_long(&file)) {
        coff_import_read_long(&file);
        return true;
    }
    Layout layout = layout_make(reading, file.sections.count, coff_symbol_count(&file));
    read_symbols(&file, &layout);
    ignore_imported_copies(reading);
    if (gcc_lto_is_slim(reading->object))
        read_lto_tables(&file);
    EACH_REF (section, file.sections)
        if (text_equal(section->name, ".drectve"))
            coff_apply_directives(reading, section->bytes);
    if (!reading->options.symbols_only) {
        read_references(&file, &layout);
        see_through_slots(&layout);
        find_bonds(&file, &layout);
        find_brackets(&file);
        layout_find_facts(&layout);
        if (reading->options.debug_info)
            debug_info_digest(reading->arena, reading->object, view_bytes(reading->file));
    }
    take_for_import_alias(reading);
    return true;
}
