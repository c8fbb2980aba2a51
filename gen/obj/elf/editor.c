#include "obj/elf/editor.h"

#define HOST_DATA (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB)

bool elf_editor_accepts(const ElfFile *file)
{
    const GElf_Ehdr *header = &file->header;
    return header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == HOST_DATA &&
           (header->e_machine == EM_X86_64 || header->e_machine == EM_AARCH64);
}

static void add_zeros(Buffer *buffer, size_t count)
{
    memset(buffer_reserve(buffer, count), 0, count);
    buffer->size += count;
}

Buffer *elf_editor_contents(ElfEditor *editor, size_t section)
{
    EditedSection *edited = &editor->sections.items[section];
    if (!edited->contents.arena) {
        View old = view_slice(editor->original, edited->header.sh_offset, edited->header.sh_size);
        edited->contents.arena = editor->arena;
        buffer_add_bytes(&edited->contents, old.data, old.size);
    }
    return &edited->contents;
}

static Elf64_Word add_string(ElfEditor *editor, size_t table, const char *text)
{
    Buffer *strings = elf_editor_contents(editor, table);
    Elf64_Word offset = (Elf64_Word)strings->size;
    buffer_add_bytes(strings, text, strlen(text) + 1);
    return offset;
}

void elf_editor_name_section(ElfEditor *editor, size_t section, const char *name)
{
    editor->sections.items[section].header.sh_name =
        add_string(editor, editor->section_names, name);
}

size_t elf_editor_add_section(ElfEditor *editor, const char *name, Elf64_Shdr header)
{
    vec_push(editor->arena, &editor->sections, (EditedSection){header, {.arena = editor->arena}});
    elf_editor_name_section(editor, editor->sections.count - 1, name);
    return editor->sections.count - 1;
}

uint64_t elf_editor_reserve(ElfEditor *editor, size_t section, uint64_t size, uint64_t alignment)
{
    EditedSection *edited = &editor->sections.items[section];
    Elf64_Shdr *header = &edited->header;
    alignment = alignment ? alignment : 1;
    uint64_t offset = (header->sh_size + alignment - 1) / alignment * alignment;
    if (header->sh_type != SHT_NOBITS)
        add_zeros(&edited->contents, offset + size - header->sh_size);
    header->sh_size = offset + size;
    header->sh_addralign = alignment > header->sh_addralign ? alignment : header->sh_addralign;
    return offset;
}

static void put_record(ElfEditor *editor, size_t table, size_t index, const void *record,
                       size_t size)
{
    Buffer *records = elf_editor_contents(editor, table);
    if (records->size < (index + 1) * size)
        add_zeros(records, (index + 1) * size - records->size);
    memcpy(records->data + index * size, record, size);
}

static void put_entry(ElfEditor *editor, size_t index, ElfSymbol symbol)
{
    Elf32_Word big_index = symbol.section < SHN_LORESERVE ? 0 : (Elf32_Word)symbol.section;
    if (symbol.section)
        symbol.entry.st_shndx = big_index ? SHN_XINDEX : (Elf64_Section)symbol.section;
    put_record(editor, editor->symbols, index, &symbol.entry, sizeof symbol.entry);
    if (big_index && !editor->big_indexes) {
        size_t count = elf_editor_contents(editor, editor->symbols)->size / sizeof(Elf64_Sym);
        editor->big_indexes =
            elf_editor_add_section(editor, ".symtab_shndx",
                                   (Elf64_Shdr){.sh_type = SHT_SYMTAB_SHNDX,
                                                .sh_link = (Elf64_Word)editor->symbols,
                                                .sh_entsize = sizeof big_index});
        elf_editor_reserve(editor, editor->big_indexes, count * sizeof big_index, sizeof big_index);
    }
    if (editor->big_indexes)
        put_record(editor, editor->big_indexes, index, &big_index, sizeof big_index);
}

void elf_editor_put_symbol(ElfEditor *editor, size_t index, ElfSymbol symbol)
{
    size_t names = editor->sections.items[editor->symbols].header.sh_link;
    symbol.entry.st_name = add_string(editor, names, symbol.name);
    put_entry(editor, index, symbol);
}

void elf_editor_move_symbol(ElfEditor *editor, size_t index, size_t section)
{
    ElfSymbol symbol = {.section = section};
    memcpy(&symbol.entry,
           elf_editor_contents(editor, editor->symbols)->data + index * sizeof symbol.entry,
           sizeof symbol.entry);
    symbol.entry.st_value = symbol.entry.st_size = 0;
    put_entry(editor, index, symbol);
}

uint32_t elf_editor_add_symbol(ElfEditor *editor, ElfSymbol symbol)
{
    size_t index = elf_editor_contents(editor, editor->symbols)->size / sizeof(Elf64_Sym);
    elf_editor_put_symbol(editor, index, symbol);
    return (uint32_t)index;
}

ElfEditor elf_editor_copy(Arena *arena, const ElfFile *file)
{
    ElfEditor editor = {arena, file->bytes, .header = file->header};
    elf_getshdrstrndx(file->handle, &editor.section_names);
    EACH_REF (section, file->sections) {
        if (section->header.sh_type == SHT_SYMTAB && !editor.symbols)
            editor.symbols = editor.sections.count;
        if (section->header.sh_type == SHT_SYMTAB_SHNDX && !editor.big_indexes)
            editor.big_indexes = editor.sections.count;
        vec_push(arena, &editor.sections, (EditedSection){.header = section->header});
    }
    return editor;
}

// A library keeps its branch protection only if every one of its objects claims to support it.
static void claim_protection(ElfEditor *editor)
{
    enum { BOTH_KINDS = 3 }; // IBT and SHSTK, or BTI and PAC
    Elf64_Word property = editor->header.e_machine == EM_X86_64
                              ? GNU_PROPERTY_X86_FEATURE_1_AND
                              : GNU_PROPERTY_AARCH64_FEATURE_1_AND;
    Elf64_Word description[] = {property, sizeof property, BOTH_KINDS, 0};
    Elf64_Nhdr note = {sizeof ELF_NOTE_GNU, sizeof description, NT_GNU_PROPERTY_TYPE_0};
    Elf64_Shdr header = {.sh_type = SHT_NOTE, .sh_flags = SHF_ALLOC, .sh_addralign = 8};
    Buffer *contents =
        elf_editor_contents(editor, elf_editor_add_section(editor, ".note.gnu.property", header));
    buffer_add_bytes(contents, &note, sizeof note);
    buffer_add_bytes(contents, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU);
    buffer_add_bytes(contents, description, sizeof description);
}

ElfEditor elf_editor_create(Arena *arena, GElf_Half machine)
{
    enum { STRINGS_INDEX = 1 };
    ElfEditor editor = {
        .arena = arena,
        .original = {.damaged = NEW(arena, bool)},
        .header = {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, HOST_DATA, EV_CURRENT},
                   ET_REL,
                   machine,
                   EV_CURRENT,
                   .e_ehsize = sizeof(Elf64_Ehdr),
                   .e_shentsize = sizeof(Elf64_Shdr)},
        .section_names = STRINGS_INDEX,
    };
    vec_push(arena, &editor.sections, (EditedSection){0});
    vec_push(arena, &editor.sections, (EditedSection){{.sh_type = SHT_STRTAB}, {.arena = arena}});
    add_string(&editor, STRINGS_INDEX, "");
    elf_editor_name_section(&editor, STRINGS_INDEX, ".strtab");
    editor.symbols = elf_editor_add_section(&editor, ".symtab",
                                            (Elf64_Shdr){.sh_type = SHT_SYMTAB,
                                                         .sh_link = STRINGS_INDEX,
                                                         .sh_info = 1,
                                                         .sh_entsize = sizeof(Elf64_Sym)});
    elf_editor_reserve(&editor, editor.symbols, sizeof(Elf64_Sym), sizeof(Elf64_Xword));
    elf_editor_add_section(&editor, ".note.GNU-stack", (Elf64_Shdr){.sh_type = SHT_PROGBITS});
    claim_protection(&editor);
    return editor;
}

static Bytes bytes_to_write(const ElfEditor *editor, EditedSection *section)
{
    const Elf64_Shdr *header = &section->header;
    if (header->sh_type == SHT_NOBITS)
        return (Bytes){0};
    if (section->contents.arena)
        return buffer_bytes(&section->contents);
    return view_bytes(view_slice(editor->original, header->sh_offset, header->sh_size));
}

void elf_editor_write(ElfEditor *editor, Buffer *out)
{
    size_t start = out->size, count = editor->sections.count;
    add_zeros(out, sizeof editor->header);
    EACH_REF (section, editor->sections) {
        Elf64_Shdr *header = &section->header;
        if (header->sh_type == SHT_NULL)
            continue;
        add_zeros(out, -(out->size - start) % sizeof(Elf64_Xword));
        Bytes bytes = bytes_to_write(editor, section);
        header->sh_offset = out->size - start;
        if (header->sh_type != SHT_NOBITS)
            header->sh_size = bytes.size;
        buffer_add_bytes(out, bytes.data, bytes.size);
    }
    add_zeros(out, -(out->size - start) % sizeof(Elf64_Xword));
    editor->header.e_shoff = out->size - start;
    editor->header.e_shnum = count < SHN_LORESERVE ? (Elf64_Half)count : 0;
    editor->header.e_shstrndx =
        editor->section_names < SHN_LORESERVE ? (Elf64_Half)editor->section_names : SHN_XINDEX;
    editor->sections.items[0].header.sh_size = editor->header.e_shnum ? 0 : count;
    EACH_REF (section, editor->sections)
        buffer_add_bytes(out, &section->header, sizeof section->header);
    memcpy(out->data + start, &editor->header, sizeof editor->header);
}
