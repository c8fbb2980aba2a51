#include "obj/elf/placeholder.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/map.h"
#include "obj/elf/foreign.h"

static const struct {
    const char *name;
    Elf64_Word type;
    Elf64_Xword flags;
} homes[] = {
    [STORAGE_CODE] = {".text", SHT_PROGBITS, SHF_EXECINSTR},
    [STORAGE_CONSTANT] = {".rodata", SHT_PROGBITS, 0},
    [STORAGE_RELOCATED] = {".data.rel.ro", SHT_PROGBITS, SHF_WRITE},
    [STORAGE_DATA] = {".data", SHT_PROGBITS, SHF_WRITE},
    [STORAGE_ZEROS] = {".bss", SHT_NOBITS, SHF_WRITE},
    [STORAGE_THREAD_DATA] = {".tdata", SHT_PROGBITS, SHF_WRITE | SHF_TLS},
    [STORAGE_THREAD_ZEROS] = {".tbss", SHT_NOBITS, SHF_WRITE | SHF_TLS},
};

static Storage storage_of(const ElfFile *file, const ElfSymbol *symbol)
{
    if (!symbol->section)
        return symbol->entry.st_shndx == SHN_UNDEF ? STORAGE_NONE
               : symbol->entry.st_shndx == SHN_ABS ? STORAGE_ABSOLUTE
                                                   : STORAGE_COMMON;
    const ElfSection *section = &file->sections.items[symbol->section];
    GElf_Xword flags = section->header.sh_flags;
    bool is_zeros = section->header.sh_type == SHT_NOBITS;
    if (flags & SHF_TLS)
        return is_zeros ? STORAGE_THREAD_ZEROS : STORAGE_THREAD_DATA;
    if (!(flags & SHF_WRITE))
        return flags & SHF_EXECINSTR ? STORAGE_CODE : STORAGE_CONSTANT;
    if (text_starts(section->name, homes[STORAGE_RELOCATED].name))
        return STORAGE_RELOCATED;
    return is_zeros ? STORAGE_ZEROS : STORAGE_DATA;
}

Placeholder elf_placeholder(const ElfFile *file, const ElfSymbol *symbol)
{
    const GElf_Sym *entry = &symbol->entry;
    int visibility = GELF_ST_VISIBILITY(entry->st_other);
    Placeholder placeholder = {
        .name = symbol->name,
        .size = entry->st_size,
        .alignment = file->sections.items[symbol->section].header.sh_addralign,
        .value = entry->st_value,
        .section = (uint32_t)symbol->section,
        .info = entry->st_info,
        .storage = storage_of(file, symbol),
        .scope = visibility == STV_DEFAULT     ? SCOPE_DEFAULT
                 : visibility == STV_PROTECTED ? SCOPE_PROTECTED
                                               : SCOPE_HIDDEN,
    };
    // A program that copies the data aligns its copy as the symbol's address happens to be.
    uint64_t lowest_bit = entry->st_value & -entry->st_value;
    if (placeholder.storage == STORAGE_COMMON)
        placeholder.alignment = entry->st_value;
    else if (lowest_bit && lowest_bit < placeholder.alignment)
        placeholder.alignment = lowest_bit;
    return placeholder;
}

const char *placeholder_plain_name(Arena *arena, const Placeholder *placeholder)
{
    const char *name = placeholder->name, *at = strchr(name, '@');
    return at ? text_slice(arena, name, (size_t)(at - name)) : name;
}

bool placeholder_is_weak(const Placeholder *placeholder)
{
    return GELF_ST_BIND(placeholder->info) == STB_WEAK;
}

bool placeholder_is_thread_local(const Placeholder *placeholder)
{
    return GELF_ST_TYPE(placeholder->info) == STT_TLS;
}

bool placeholder_is_function(const Placeholder *placeholder)
{
    return placeholder->storage == STORAGE_CODE && GELF_ST_TYPE(placeholder->info) != STT_OBJECT;
}

bool placeholder_may_be_data(const Placeholder *placeholder)
{
    return placeholder_is_function(placeholder)
               ? GELF_ST_TYPE(placeholder->info) == STT_NOTYPE && placeholder->size
               : placeholder->storage != STORAGE_NONE;
}

bool placeholder_is_indirect(const Placeholder *placeholder)
{
    return GELF_ST_TYPE(placeholder->info) == STT_GNU_IFUNC;
}

bool placeholders_are_x86(uint16_t machine)
{
    return machine == EM_X86_64;
}

Placeholder placeholder_like(const Placeholder *original, const char *name)
{
    int type = original ? GELF_ST_TYPE(original->info) : STT_FUNC;
    return (Placeholder){name,
                         .info = GELF_ST_INFO(STB_GLOBAL, type == STT_COMMON ? STT_OBJECT : type),
                         .storage = original ? original->storage : STORAGE_CODE};
}

Placeholder placeholder_weakened(Placeholder placeholder)
{
    placeholder.info = GELF_ST_INFO(STB_WEAK, GELF_ST_TYPE(placeholder.info));
    return placeholder;
}

Placeholder placeholder_optional(const char *name)
{
    return (Placeholder){name, .info = GELF_ST_INFO(STB_WEAK, STT_NOTYPE)};
}

Placeholder placeholder_optional_like(const Placeholder *original, const char *name)
{
    int type = GELF_ST_TYPE(original->info) == STT_TLS ? STT_TLS : STT_NOTYPE;
    return (Placeholder){name, .info = GELF_ST_INFO(STB_WEAK, type)};
}

unsigned char elf_visibility(Scope scope)
{
    return scope == SCOPE_DEFAULT  ? STV_DEFAULT
           : scope == SCOPE_HIDDEN ? STV_HIDDEN
                                   : STV_PROTECTED;
}

LinkWarnings elf_link_warnings(Arena *arena, const ElfFile *file)
{
    LinkWarnings warnings = {0};
    for (size_t i = 0; i < file->sections.count; i++) {
        const char *name = file->sections.items[i].name;
        if (!text_starts(name, ".gnu.warning."))
            continue;
        View text = elf_section_bytes(file, i); // which need not end in a null
        if (text.size)
            vec_push(arena, &warnings,
                     (LinkWarning){name, text_slice(arena, (const char *)text.data, text.size)});
    }
    return warnings;
}

bool placeholders_read(Arena *arena, const char *path, ElfInterface *interface, Diags *diags)
{
    Bytes bytes;
    ElfFile file;
    if (!file_map(arena, path, &bytes, diags) || !elf_open_alone(arena, path, bytes, &file, diags))
        return false;
    ElfSymbols symbols = elf_symbols(&file, SHT_DYNSYM);
    ElfVersions versions = elf_versions(&file, &symbols);
    const bool *is_sought = elf_relocated_symbols(&file, symbols.count, ANY_RELOCATION);
    *interface = (ElfInterface){file.header.e_machine, .versions = file.reading->object->versions};
    interface->warnings = elf_link_warnings(arena, &file);
    if (!elf_editor_accepts(&file))
        interface->encoding = (ElfEncoding){file.header.e_ident[EI_CLASS],
                                            file.header.e_ident[EI_DATA], file.header.e_flags};
    for (size_t i = symbols.first_global; i < symbols.count; i++) {
        ElfSymbol symbol = elf_symbol(&file, &symbols, i);
        Placeholder placeholder = elf_placeholder(&file, &symbol);
        Symbol described = {.flags = placeholder.storage ? SYMBOL_DEFINED : 0};
        elf_apply_version(&versions, i, &described);
        if (!*symbol.name || text_equal(symbol.name, described.version))
            continue;
        if (described.version && described.flags != SYMBOL_DEFINED)
            placeholder.name = text_format(arena, "%s@%s", symbol.name, described.version);
        else
            placeholder.version = described.version;
        placeholder.is_sought = is_sought[i];
        vec_push(arena, &interface->symbols, placeholder);
    }
    return elf_is_whole(&file);
}

typedef struct {
    ElfEditor editor;
    size_t sections[COUNT_OF(homes)];
    Map slots;                      // by the place of the real thing
    size_t references, relocations; // a section that uses the symbols, and its relocations
} PlaceholderWriter;

// A slot has one byte, whatever size the symbol claims; but among code, valgrind stops at a symbol
// that overruns its section. The names of one thing share a slot, since a program that copies data
// must move all of them to its copy.
static void give_slot(PlaceholderWriter *writer, const Placeholder *placeholder, ElfSymbol *symbol)
{
    Arena *arena = writer->editor.arena;
    Storage storage = placeholder->storage == STORAGE_COMMON ? STORAGE_ZEROS : placeholder->storage;
    size_t *section = &writer->sections[storage];
    if (!*section)
        *section =
            elf_editor_add_section(&writer->editor, homes[storage].name,
                                   (Elf64_Shdr){.sh_type = homes[storage].type,
                                                .sh_flags = homes[storage].flags | SHF_ALLOC});
    uint64_t *own = NULL, **slot = &own;
    if (placeholder->section)
        slot = (uint64_t **)map_slot(arena, &writer->slots,
                                     text_format(arena, "%x %x %" PRIx64, placeholder->file,
                                                 placeholder->section, placeholder->value));
    if (!*slot) {
        bool may_be_copied =
            placeholder_may_be_data(placeholder) && !(homes[storage].flags & SHF_TLS);
        uint64_t size = storage == STORAGE_CODE && symbol->entry.st_size ? placeholder->size : 1;
        *slot = NEW(arena, uint64_t);
        **slot = elf_editor_reserve(&writer->editor, *section, size,
                                    may_be_copied ? placeholder->alignment : 1);
    }
    symbol->section = *section;
    symbol->entry.st_value = **slot;
}

static uint32_t add_placeholder(PlaceholderWriter *writer, const Placeholder *placeholder)
{
    ElfSymbol symbol = {{.st_info = placeholder->info, elf_visibility(placeholder->scope)},
                        .name = placeholder->name};
    // No linker minds the size of a function.
    symbol.entry.st_size = placeholder_may_be_data(placeholder) ? placeholder->size : 0;
    if (placeholder->storage == STORAGE_ABSOLUTE) {
        symbol.entry.st_shndx = SHN_ABS;
        symbol.entry.st_value = placeholder->value;
    } else if (placeholder->storage) {
        give_slot(writer, placeholder, &symbol);
    }
    if (GELF_ST_BIND(placeholder->info) == STB_GNU_UNIQUE ||
        GELF_ST_TYPE(placeholder->info) == STT_GNU_IFUNC)
        writer->editor.header.e_ident[EI_OSABI] = ELFOSABI_GNU;
    return elf_editor_add_symbol(&writer->editor, symbol);
}

static void start_references(PlaceholderWriter *writer, const char *name, Elf64_Xword flags)
{
    ElfEditor *editor = &writer->editor;
    writer->references = elf_editor_add_section(
        editor, name, (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC | flags});
    writer->relocations =
        elf_editor_add_section(editor, text_concat(editor->arena, ".rela", name),
                               (Elf64_Shdr){.sh_type = SHT_RELA,
                                            .sh_link = (Elf64_Word)editor->symbols,
                                            .sh_info = (Elf64_Word)writer->references,
                                            .sh_addralign = sizeof(Elf64_Xword),
                                            .sh_entsize = sizeof(Elf64_Rela)});
}

static void add_reference(PlaceholderWriter *writer, uint32_t symbol, GElf_Xword type)
{
    ElfEditor *editor = &writer->editor;
    Elf64_Rela entry = {
        elf_editor_reserve(editor, writer->references, sizeof(Elf64_Addr), sizeof(Elf64_Addr)),
        ELF64_R_INFO(symbol, type), 0};
    buffer_add_bytes(elf_editor_contents(editor, writer->relocations), &entry, sizeof entry);
}

static void add_warning(ElfEditor *editor, LinkWarning warning)
{
    size_t section =
        elf_editor_add_section(editor, warning.section, (Elf64_Shdr){.sh_type = SHT_PROGBITS});
    buffer_add_bytes(elf_editor_contents(editor, section), warning.text, strlen(warning.text) + 1);
}

// gold lists an import only if something uses it. A call that is never made costs the loader least,
// but under RTLD_NOW it must resolve, so there is none for a name that the real code does without.
static void write_object(Buffer *out, const ElfInterface *interface, bool is_retained)
{
    Arena scratch = {0};
    PlaceholderWriter writer = {.editor = elf_editor_create(&scratch, interface->machine)};
    GElf_Xword call = interface->machine == EM_X86_64 ? R_X86_64_PLT32 : R_AARCH64_CALL26;
    bool is_foreign = interface->encoding.word_class;
    if (!is_foreign)
        start_references(&writer, ".text.calls",
                         SHF_EXECINSTR | (is_retained ? SHF_GNU_RETAIN : 0));
    if (is_retained)
        writer.editor.header.e_ident[EI_OSABI] = ELFOSABI_GNU;
    EACH_REF (placeholder, interface->symbols) {
        uint32_t index = add_placeholder(&writer, placeholder);
        bool can_be_called = GELF_ST_TYPE(placeholder->info) != STT_TLS;
        bool is_harmless = placeholder->is_sought || placeholder_is_weak(placeholder);
        if (!is_foreign && !placeholder->storage && (is_retained || (can_be_called && is_harmless)))
            add_reference(&writer, index, can_be_called ? call : R_X86_64_NONE);
    }
    EACH (warning, interface->warnings)
        add_warning(&writer.editor, warning);
    if (is_foreign)
        elf_write_foreign(&writer.editor, interface->encoding, out);
    else
        elf_editor_write(&writer.editor, out);
    arena_free(&scratch);
}

void placeholders_write(Buffer *out, const ElfInterface *interface)
{
    write_object(out, interface, false);
}

void placeholders_write_retained(Buffer *out, const ElfInterface *interface)
{
    write_object(out, interface, true);
}

// No plain pointer can lead to a thread-local or to an indirect function.
static Placeholder make_plain(Placeholder placeholder)
{
    int binding = GELF_ST_BIND(placeholder.info), type = GELF_ST_TYPE(placeholder.info);
    if (type == STT_TLS)
        placeholder.storage = STORAGE_ZEROS;
    type = type == STT_TLS ? STT_OBJECT : type == STT_GNU_IFUNC ? STT_FUNC : type;
    placeholder.info = (uint8_t)GELF_ST_INFO(binding, type);
    return placeholder;
}

void placeholders_write_probe(Buffer *out, const ElfInterface *interface)
{
    Arena scratch = {0};
    PlaceholderWriter writer = {.editor = elf_editor_create(&scratch, interface->machine)};
    start_references(&writer, ".data.pointers", SHF_WRITE);
    EACH (placeholder, interface->symbols) {
        placeholder = make_plain(placeholder);
        uint32_t index = add_placeholder(&writer, &placeholder);
        if (placeholder.scope == SCOPE_DEFAULT)
            add_reference(&writer, index, elf_machine(interface->machine)->pointer);
    }
    elf_editor_write(&writer.editor, out);
    arena_free(&scratch);
}
