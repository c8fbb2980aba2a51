#include "obj/coff/module.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/map.h"
#include "obj/x86.h"

#define DIRECTIVE_FLAGS 0x100a00u

enum { FUNCTION_MARK = 101, FILE_NAME = 103 };

Module module_make(Arena *arena)
{
    Module module = {.arena = arena};
    vec_push(arena, &module.sections, (ModuleSection){"", .symbol = NONE, .key = NONE});
    return module;
}

uint32_t module_add_symbol(Module *module, ModuleSymbol symbol)
{
    vec_push(module->arena, &module->symbols, symbol);
    return (uint32_t)module->symbols.count - 1;
}

static void mark_start(Module *module, uint32_t index)
{
    ModuleSection *section = &module->sections.items[index];
    section->symbol =
        module_add_symbol(module, (ModuleSymbol){section->name, index, .storage = COFF_STATIC});
}

uint32_t module_add_section(Module *module, const char *name, uint32_t flags)
{
    uint32_t index = (uint32_t)module->sections.count;
    vec_push(module->arena, &module->sections,
             (ModuleSection){name, flags, .bytes.arena = module->arena, .key = NONE});
    mark_start(module, index);
    return index;
}

uint32_t module_refer(Module *module, const char *name)
{
    return module_add_symbol(module, (ModuleSymbol){name, .storage = COFF_EXTERNAL});
}

uint32_t module_label(Module *module, uint32_t section, const char *name)
{
    uint32_t end = module->sections.items[section].size;
    return module_add_symbol(module, (ModuleSymbol){name, section, end, .storage = COFF_EXTERNAL});
}

void module_emit(Module *module, uint32_t section, const void *bytes, size_t size)
{
    buffer_add_bytes(&module->sections.items[section].bytes, bytes, size);
    module->sections.items[section].size += (uint32_t)size;
}

void module_emit_number(Module *module, uint32_t section, uint64_t number, size_t size)
{
    buffer_add_number(&module->sections.items[section].bytes, number, size);
    module->sections.items[section].size += (uint32_t)size;
}

static size_t field_size(uint16_t type)
{
    return type == COFF_ADDR64 ? 8 : 4;
}

void module_emit_address(Module *module, uint32_t section, uint16_t type, uint32_t symbol,
                         uint64_t addend)
{
    ModuleSection *patched = &module->sections.items[section];
    vec_push(module->arena, &patched->relocations, (ModuleRelocation){patched->size, symbol, type});
    module_emit_number(module, section, addend, field_size(type));
}

void module_emit_jump(Module *module, uint32_t section, uint32_t slot, uint64_t offset)
{
    module_emit(module, section, "\xff\x25", 2);
    module_emit_address(module, section, COFF_REL32, slot, offset);
    module_emit(module, section, "\xcc\xcc", 2);
}

void module_add_directives(Module *module, Strings directives)
{
    const char *text = strings_join(module->arena, directives, " ");
    if (*text)
        module_emit(module, module_add_section(module, ".drectve", DIRECTIVE_FLAGS), text,
                    strlen(text));
}

int64_t module_addend(const ModuleSection *section, const ModuleRelocation *relocation)
{
    size_t size = field_size(relocation->type);
    uint64_t field =
        view_number(view_of(buffer_bytes(&section->bytes), &(bool){0}), relocation->offset, size);
    return size == 4 ? (int32_t)field : (int64_t)field;
}

void module_set_addend(ModuleSection *section, const ModuleRelocation *relocation, int64_t addend)
{
    buffer_set_number(&section->bytes, relocation->offset, (uint64_t)addend,
                      field_size(relocation->type));
}

void module_load_instead(ModuleSection *section, const ModuleRelocation *relocation)
{
    buffer_set_number(&section->bytes, relocation->offset - 2, X86_MOV, 1);
}

void module_make_plain(ModuleSection *section)
{
    section->flags &= ~(uint32_t)COFF_COMDAT;
    section->selection = 0;
    section->leader = 0;
}

// GNU ld goes by the name, and others by the flags.
void module_make_writable(Module *module, ModuleSection *section)
{
    const char *rest = text_after(section->name, ".rdata");
    section->flags |= COFF_WRITABLE;
    if (rest)
        section->name = text_concat(module->arena, ".data", rest);
    module->symbols.items[section->symbol].name = section->name;
}

bool module_is_constant(const Module *module, const ModuleSymbol *symbol)
{
    const ModuleSection *section = module_section_of(module, symbol);
    Symbol described = {.name = symbol->name};
    coff_describe(&(CoffSection){.name = section->name, .flags = section->flags}, &described);
    return coff_is_constant(&described);
}

static void read_section(Module *module, const CoffFile *file, const CoffSection *source)
{
    Strings advice =
        STRINGS(".gfids$*", ".giats$*", ".gljmp$*", ".gehcont$*", ".llvm*", ".drectve");
    ModuleSection section = {text_copy(module->arena, source->name), source->flags,  source->size,
                             .bytes.arena = module->arena,           .symbol = NONE, .key = NONE};
    section.is_dropped = source->flags & COFF_NOT_LINKED ||
                         vec_any(advice, pattern, glob_match_name(pattern, source->name));
    if (text_equal(source->name, ".drectve"))
        coff_read_directives(module->arena, source->bytes, &module->directives);
    if (!section.is_dropped)
        buffer_add_bytes(&section.bytes, source->bytes.data, source->bytes.size);
    if (source->bytes.size && source->bytes.size != source->size)
        reading_damaged(file->reading);
    vec_push(module->arena, &module->sections, section);
}

static void note_section_symbol(Module *module, const CoffFile *file, const CoffSymbol *entry)
{
    ModuleSection *section = &module->sections.items[entry->section];
    uint32_t index = (uint32_t)module->symbols.count;
    if (section->symbol == NONE && coff_is_section_start(file, entry)) {
        section->symbol = index;
        section->selection = section->flags & COFF_COMDAT ? view_u8(entry->extra, 14) : 0;
        uint32_t high = file->symbol_size == COFF_BIG_SYMBOL_SIZE ? view_u16(entry->extra, 16) : 0;
        if (section->selection == COFF_SELECT_ASSOCIATIVE)
            section->leader = high << 16 | view_u16(entry->extra, 12);
        if (section->leader >= module->sections.count)
            section->leader = reading_damaged(file->reading);
    } else if (section->selection && !section->leader && section->key == NONE &&
               entry->storage == COFF_EXTERNAL) {
        section->key = index;
    }
}

// Returns the new index of each of the file's symbols, or NONE.
static uint32_t *read_symbols(Module *module, const CoffFile *file)
{
    size_t count = coff_symbol_count(file);
    uint32_t *index_of = numbers_filled(file->reading->scratch, count + 1, NONE);
    for (size_t i = 0, next; i < count; i = next) {
        CoffSymbol entry = coff_symbol(file, i);
        next = entry.next;
        if (entry.storage == FUNCTION_MARK || entry.storage == FILE_NAME)
            continue;
        ModuleSymbol symbol = {entry.name,
                               entry.is_absolute ? MODULE_ABSOLUTE : (uint32_t)entry.section,
                               entry.value, entry.storage, .type = entry.type};
        if (entry.storage == COFF_WEAK_EXTERNAL) {
            symbol.fallback = view_u32(entry.extra, 0);
            symbol.search = view_u32(entry.extra, 4);
        }
        if (entry.section)
            note_section_symbol(module, file, &entry);
        index_of[i] = module_add_symbol(module, symbol);
    }
    return index_of;
}

static uint32_t renumber(const CoffFile *file, const uint32_t *index_of, uint32_t symbol)
{
    bool is_valid = symbol < coff_symbol_count(file) && index_of[symbol] != NONE;
    return is_valid ? index_of[symbol] : reading_damaged(file->reading);
}

// GCC marks no section as another's: .pdata$f and .xdata$f go with .text$f by their names.
static void find_leaders(Module *module, Arena *scratch)
{
    Map keyed = {0};
    EACH_REF (section, module->sections)
        if (section->key != NONE && strchr(section->name, '$'))
            map_put(scratch, &keyed, strchr(section->name, '$'), section);
    EACH_REF (section, module->sections) {
        if (!section->selection || section->leader || section->key != NONE ||
            section->selection == COFF_SELECT_NO_DUPLICATES || !strchr(section->name, '$'))
            continue;
        const ModuleSection *leader = map_get(&keyed, strchr(section->name, '$'));
        section->leader = leader ? (uint32_t)(leader - module->sections.items) : 0;
    }
}

bool module_read(Arena *arena, const char *name, Bytes bytes, Module *module, Diags *diags)
{
    Arena scratch = {0};
    Reading *reading = reading_alone(&scratch, name, bytes, diags);
    reading->arena = arena; // the module keeps the names
    CoffFile file = coff_open(reading, 0);
    *module = module_make(arena);
    for (size_t i = 1; i < file.sections.count; i++)
        read_section(module, &file, &file.sections.items[i]);
    const uint32_t *index_of = read_symbols(module, &file);
    EACH_REF (symbol, module->symbols)
        if (symbol->storage == COFF_WEAK_EXTERNAL)
            symbol->fallback = renumber(&file, index_of, symbol->fallback);
    for (size_t i = 1; i < file.sections.count; i++) {
        ModuleSection *section = &module->sections.items[i];
        View table = file.sections.items[i].relocations;
        for (size_t j = 0; j < view_count(table, COFF_RELOCATION_SIZE) && !section->is_dropped;
             j++) {
            View entry = view_record(table, j, COFF_RELOCATION_SIZE);
            vec_push(arena, &section->relocations,
                     (ModuleRelocation){view_u32(entry, 0),
                                        renumber(&file, index_of, view_u32(entry, 4)),
                                        view_u16(entry, 8)});
        }
    }
    // The assembler leaves out the symbol of a section that nothing refers to.
    for (uint32_t i = 1; i < module->sections.count; i++)
        if (module->sections.items[i].symbol == NONE)
            mark_start(module, i);
    find_leaders(module, &scratch);
    bool is_whole = !*reading->file.damaged;
    arena_free(&scratch);
    return is_whole || diag_error(diags, IN_FILE(name), "this COFF file is damaged or truncated");
}

View module_read_section(Arena *arena, const char *path, const char *section)
{
    enum { HEADER_POINTER_AT = 0x3c, SIGNATURE_SIZE = 4 };
    Bytes bytes;
    if (file_map(arena, path, &bytes, NULL) && pe_detect(bytes)) {
        const Reading *reading = reading_alone(arena, path, bytes, NULL);
        CoffFile file = coff_open(reading, (uint64_t)view_u32(reading->file, HEADER_POINTER_AT) +
                                               SIGNATURE_SIZE);
        EACH_REF (found, file.sections)
            if (text_equal(found->name, section))
                return found->bytes;
    }
    return (View){.damaged = NEW(arena, bool)};
}
