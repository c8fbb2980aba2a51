#include "obj/elf/elf.h"

#include <limits.h>

#include "obj/dwarf/abbreviations.h"
#include "obj/dwarf/debug_info.h"

enum { SHN_X86_64_LARGE_COMMON = 0xff02 };

#define UNKNOWN UINT64_MAX

static const ElfMachine machines[] = {
    {EM_X86_64, "x32", "x86_64", R_X86_64_COPY, R_X86_64_64},
    {EM_386, "i386", "i386", R_386_COPY, R_386_32},
    {EM_AARCH64, "aarch64", "aarch64", R_AARCH64_COPY, R_AARCH64_ABS64},
    {EM_ARM, "arm", "arm", R_ARM_COPY, R_ARM_ABS32},
    {EM_RISCV, "riscv32", "riscv64", R_RISCV_COPY, R_RISCV_64},
    {EM_PPC64, "powerpc64", "powerpc64", UNKNOWN, UNKNOWN},
    {EM_S390, "s390", "s390x", UNKNOWN, UNKNOWN},
    {EM_NONE, NULL, NULL, UNKNOWN, UNKNOWN}, // any other
};

bool elf_detect(Bytes bytes)
{
    return BYTES_START(bytes, ELFMAG);
}

const ElfMachine *elf_machine(GElf_Half number)
{
    const ElfMachine *machine = machines;
    while (machine->number && machine->number != number)
        machine++;
    return machine;
}

static void close_handle(void *handle)
{
    elf_end(handle);
}

static bool read_sections(ElfFile *file)
{
    size_t count, names_index;
    if (elf_getshdrnum(file->handle, &count) || elf_getshdrstrndx(file->handle, &names_index))
        return false;
    if (!count) // libelf's answer for a table that is cut off, too
        return !file->header.e_shoff && file->header.e_type != ET_REL &&
               elf_sections_from_segments(file);
    file->sections.items = NEW_ARRAY(file->reading->scratch, ElfSection, count);
    file->sections.count = count;
    for (size_t i = 0; i < count; i++) {
        ElfSection *section = &file->sections.items[i];
        section->handle = elf_getscn(file->handle, i);
        if (!gelf_getshdr(section->handle, &section->header))
            return false;
    }
    View names = elf_section_bytes(file, names_index);
    for (size_t i = 0; i < count; i++) {
        ElfSection *section = &file->sections.items[i];
        section->name = names_index ? view_text(names, section->header.sh_name) : "";
        elf_section_bytes(file, i); // finds one that is cut off
    }
    return !*names.damaged;
}

bool elf_open(const Reading *reading, View bytes, ElfFile *file)
{
    elf_version(EV_CURRENT);
    *file = (ElfFile){.reading = reading, .handle = elf_memory((char *)bytes.data, bytes.size)};
    arena_defer(reading->scratch, close_handle, file->handle);
    file->bytes = bytes;
    if (!gelf_getehdr(file->handle, &file->header))
        return reading_damaged(reading);
    file->machine = elf_machine(file->header.e_machine);
    return read_sections(file) || reading_damaged(reading);
}

bool elf_open_alone(Arena *arena, const char *name, Bytes bytes, ElfFile *file, Diags *diags)
{
    const Reading *reading = reading_alone(arena, name, bytes, diags);
    elf_open(reading, reading->file, file);
    return elf_is_whole(file);
}

bool elf_is_whole(const ElfFile *file)
{
    return !*file->bytes.damaged ||
           reading_fail(file->reading, "this is not an ELF file, or it is damaged");
}

const ElfSection *elf_find_section(const ElfFile *file, GElf_Word type)
{
    EACH_REF (section, file->sections)
        if (section->header.sh_type == type)
            return section;
    return NULL;
}

View elf_section_bytes(const ElfFile *file, size_t index)
{
    if (index >= file->sections.count)
        return view_slice(file->bytes, UINT64_MAX, 0);
    const GElf_Shdr *header = &file->sections.items[index].header;
    if (header->sh_type == SHT_NOBITS || header->sh_type == SHT_NULL || !header->sh_size)
        return view_slice(file->bytes, 0, 0);
    return view_slice(file->bytes, header->sh_offset, header->sh_size);
}

Elf_Data *elf_section_data(const ElfFile *file, const ElfSection *section)
{
    Elf_Data *data = section->handle ? elf_getdata(section->handle, NULL) : section->data;
    if (!data)
        reading_damaged(file->reading);
    return data;
}

ElfSymbols elf_symbols(const ElfFile *file, GElf_Word type)
{
    const ElfSection *table = elf_find_section(file, type);
    ElfSymbols symbols = {.entries = table ? elf_section_data(file, table) : NULL};
    if (!symbols.entries)
        return symbols;
    symbols.count = symbols.entries->d_size / gelf_fsize(file->handle, ELF_T_SYM, 1, EV_CURRENT);
    symbols.first_global = table->header.sh_info <= symbols.count ? table->header.sh_info : 0;
    symbols.names = reading_keep(file->reading, elf_section_bytes(file, table->header.sh_link));
    const ElfSection *indexes =
        type == SHT_SYMTAB ? elf_find_section(file, SHT_SYMTAB_SHNDX) : NULL;
    if (indexes)
        symbols.big_indexes = elf_section_data(file, indexes);
    return symbols;
}

ElfSymbol elf_symbol(const ElfFile *file, const ElfSymbols *symbols, size_t index)
{
    ElfSymbol symbol = {0};
    Elf32_Word big_index = 0;
    if (index <= INT_MAX && gelf_getsymshndx(symbols->entries, symbols->big_indexes, (int)index,
                                             &symbol.entry, &big_index)) {
        GElf_Section small_index = symbol.entry.st_shndx;
        symbol.name = view_text(symbols->names, symbol.entry.st_name);
        symbol.section = small_index < SHN_LORESERVE ? small_index
                         : small_index == SHN_XINDEX ? big_index
                                                     : 0;
        if (!file->header.e_shoff) // it numbers sections that are gone
            symbol.section = 0;
        if (symbol.section < file->sections.count)
            return symbol;
    }
    reading_damaged(file->reading);
    return (ElfSymbol){.name = ""};
}

ElfRelocations elf_relocations(const ElfFile *file, const ElfSection *section)
{
    GElf_Word type = section->header.sh_type;
    if (type != SHT_RELA && type != SHT_REL)
        return (ElfRelocations){0};
    return (ElfRelocations){elf_section_data(file, section), type == SHT_RELA, 0};
}

bool elf_next_relocation(ElfRelocations *relocations, GElf_Rela *entry)
{
    if (!relocations->entries || relocations->next == INT_MAX)
        return false;
    if (relocations->has_addends)
        return gelf_getrela(relocations->entries, relocations->next++, entry);
    GElf_Rel plain;
    if (!gelf_getrel(relocations->entries, relocations->next++, &plain))
        return false;
    *entry = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

static bool is_common(const ElfFile *file, const GElf_Sym *entry)
{
    return entry->st_shndx == SHN_COMMON ||
           (entry->st_shndx == SHN_X86_64_LARGE_COMMON && file->header.e_machine == EM_X86_64);
}

static SymbolKind kind_of(const GElf_Sym *entry, const ElfSection *section)
{
    switch (GELF_ST_TYPE(entry->st_info)) {
    case STT_FUNC:
    case STT_GNU_IFUNC:
        return SYMBOL_FUNCTION;
    case STT_OBJECT:
    case STT_COMMON:
        return SYMBOL_DATA;
    case STT_TLS:
        return SYMBOL_THREAD_DATA;
    default: // hand-written assembly often gives no type
        if (!(section->header.sh_flags & SHF_ALLOC))
            return SYMBOL_UNKNOWN;
        return section->header.sh_flags & SHF_EXECINSTR ? SYMBOL_FUNCTION : SYMBOL_DATA;
    }
}

static Binding binding_of(const GElf_Sym *entry, const ElfSection *section)
{
    switch (GELF_ST_BIND(entry->st_info)) {
    case STB_LOCAL:
        return BINDING_LOCAL;
    case STB_GLOBAL:
        return section->header.sh_flags & SHF_GROUP ? BINDING_WEAK : BINDING_STRONG;
    default:
        return BINDING_WEAK;
    }
}

// Only the loader writes to `.data.rel.ro` and to the lists of initialisers.
static bool is_writable(const ElfSection *section)
{
    GElf_Word type = section->header.sh_type;
    return section->header.sh_flags & SHF_WRITE && (type == SHT_PROGBITS || type == SHT_NOBITS) &&
           !text_starts(section->name, ".data.rel.ro") &&
           !text_starts(section->name, ".ldata.rel.ro");
}

Symbol elf_describe(const ElfFile *file, const ElfSymbol *symbol)
{
    const GElf_Sym *entry = &symbol->entry;
    const ElfSection *section = &file->sections.items[symbol->section];
    Symbol described = {.name = symbol->name,
                        .size = entry->st_size,
                        .kind = kind_of(entry, section),
                        .binding = binding_of(entry, section)};
    int visibility = GELF_ST_VISIBILITY(entry->st_other);
    bool visible = visibility == STV_DEFAULT || visibility == STV_PROTECTED;
    if (entry->st_shndx == SHN_UNDEF) {
        described.flags = visibility == STV_DEFAULT ? 0 : SYMBOL_INTERNAL;
        return described;
    }
    described.flags = SYMBOL_DEFINED | (visibility == STV_PROTECTED ? SYMBOL_PROTECTED : 0);
    if (visible && described.binding != BINDING_LOCAL)
        described.flags |= SYMBOL_EXPORTED;
    if (is_common(file, entry))
        described.binding = BINDING_COMMON;
    if (is_common(file, entry) || (described.kind != SYMBOL_FUNCTION && is_writable(section)))
        described.flags |= SYMBOL_WRITABLE;
    return described;
}

static const char *arch_of(const ElfFile *file)
{
    const ElfMachine *machine = file->machine;
    if (!machine->number)
        return text_format(file->reading->arena, "machine-%u", file->header.e_machine);
    if (machine->number == EM_PPC64 && file->header.e_ident[EI_DATA] == ELFDATA2LSB)
        return "powerpc64le";
    return file->header.e_ident[EI_CLASS] == ELFCLASS64 ? machine->name_64 : machine->name_32;
}

// All that is wanted of it is the layout of records, and where inline definitions come from.
static bool has_useful_debug_info(const ElfFile *file)
{
    for (size_t i = 0; i < file->sections.count; i++) {
        const ElfSection *section = &file->sections.items[i];
        if (!text_ends(section->name, "debug_abbrev"))
            continue;
        if (section->header.sh_flags & SHF_COMPRESSED || text_starts(section->name, ".zdebug") ||
            abbreviations_allow_records(view_bytes(elf_section_bytes(file, i))) ||
            vec_any(file->reading->object->symbols, symbol, symbol.fingerprint))
            return true;
    }
    return false;
}

bool elf_read(const Reading *reading)
{
    ElfFile file;
    if (!elf_open(reading, reading->file, &file))
        return false;
    Object *object = reading->object;
    object->format = FORMAT_ELF;
    object->arch = arch_of(&file);
    elf_measure(&file);
    elf_read_thread_and_stack(&file);
    unsigned type = file.header.e_type;
    if (type != ET_REL && type != ET_DYN && type != ET_EXEC)
        return reading_fail(reading, "this ELF file is not an object, a library or a program");
    if (!(type == ET_REL ? elf_read_object : elf_read_image)(&file))
        return false;
    if (reading->options.debug_info && has_useful_debug_info(&file))
        debug_info_digest(reading->arena, object, view_bytes(file.bytes));
    return true;
}
