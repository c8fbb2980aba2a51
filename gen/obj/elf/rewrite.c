#include "obj/elf/rewrite.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/map.h"
#include "obj/elf/editor.h"

#define NOTE_SECTION ".note.cleave"
#define NOTE_OWNER "cleave\0" // padded to whole words

// A symbol that stands for one near address.
typedef struct {
    uint32_t symbol;
    unsigned steps; // bits: the instructions of the sequence that were seen
    const char *name;
} AddressLoad;

typedef struct {
    const ElfFile *file;
    ElfEditor editor;
    ElfSymbols symbols;
    ElfSymbol *changed; // by index; those with no name are as the file has them
    uint32_t discarded; // a section of the first group that is dropped, or 0
    Map loads;          // by load_key
    VEC(AddressLoad *) all_loads;
} ElfRewriter;

static ElfSymbol symbol_at(const ElfRewriter *rewriter, uint32_t index)
{
    return rewriter->changed[index].name ? rewriter->changed[index]
                                         : elf_symbol(rewriter->file, &rewriter->symbols, index);
}

static void put_symbol(ElfRewriter *rewriter, uint32_t index, ElfSymbol symbol)
{
    rewriter->changed[index] = symbol;
    elf_editor_put_symbol(&rewriter->editor, index, symbol);
}

static void set_scope(ElfSymbol *symbol, Scope scope)
{
    unsigned char *other = &symbol->entry.st_other;
    *other = (unsigned char)(*other - GELF_ST_VISIBILITY(*other) + elf_visibility(scope));
}

// The other bits of `st_other` stay: on AArch64 one of them asks for an unusual calling convention.
static ElfSymbol reference_to(ElfSymbol symbol, const char *name)
{
    bool is_optional =
        symbol.entry.st_shndx == SHN_UNDEF && GELF_ST_BIND(symbol.entry.st_info) == STB_WEAK;
    int type = GELF_ST_TYPE(symbol.entry.st_info) == STT_TLS ? STT_TLS : STT_NOTYPE;
    unsigned char info = (unsigned char)GELF_ST_INFO(is_optional ? STB_WEAK : STB_GLOBAL, type);
    ElfSymbol reference = {{.st_info = info, symbol.entry.st_other}, .name = name};
    set_scope(&reference, SCOPE_DEFAULT);
    return reference;
}

static void add_alias(ElfRewriter *rewriter, ElfSymbol symbol, const Change *change)
{
    symbol.name = change->name;
    symbol.entry.st_info = GELF_ST_INFO(STB_GLOBAL, GELF_ST_TYPE(symbol.entry.st_info));
    symbol.entry.st_value += (uint64_t)change->number;
    // With no size, debuggers and profilers go on showing the symbol's own name.
    if (change->kind != CHANGE_EXPORT_BODY)
        symbol.entry.st_size = 0;
    set_scope(&symbol, SCOPE_DEFAULT);
    elf_editor_add_symbol(&rewriter->editor, symbol);
}

static void allocate_common(ElfRewriter *rewriter, const Change *change)
{
    ElfSymbol symbol = symbol_at(rewriter, change->index);
    bool is_large = symbol.entry.st_shndx != SHN_COMMON,
         is_thread_data = GELF_ST_TYPE(symbol.entry.st_info) == STT_TLS;
    Elf64_Xword flags = is_thread_data ? SHF_TLS : is_large ? SHF_X86_64_LARGE : 0;
    symbol.section = elf_editor_add_section(
        &rewriter->editor,
        is_thread_data ? ".tbss"
        : is_large     ? ".lbss"
                       : ".bss",
        (Elf64_Shdr){.sh_type = SHT_NOBITS, .sh_flags = SHF_ALLOC | SHF_WRITE | flags});
    symbol.entry.st_size = (uint64_t)change->number;
    symbol.entry.st_value = elf_editor_reserve(&rewriter->editor, symbol.section,
                                               symbol.entry.st_size, change->alignment);
    symbol.entry.st_info = GELF_ST_INFO(STB_GLOBAL, is_thread_data ? STT_TLS : STT_OBJECT);
    put_symbol(rewriter, change->index, symbol);
}

static ElfSymbol dropped_signature(void)
{
    return (ElfSymbol){{.st_info = GELF_ST_INFO(STB_WEAK, STT_NOTYPE), STV_HIDDEN},
                       .name = DROPPED_SIGNATURE};
}

// The linker discards the first such group. It need not even read the others, whose symbols will
// move to the first.
static void drop_group(ElfRewriter *rewriter, uint32_t section)
{
    EditedSection *sections = rewriter->editor.sections.items;
    size_t count = rewriter->file->sections.count;
    View words = elf_section_bytes(rewriter->file, section);
    bool is_first = !rewriter->discarded;
    for (size_t i = 1; i < view_count(words, sizeof(Elf32_Word)); i++) {
        uint32_t member = view_u32(words, i * sizeof member);
        if (member < count && !is_first)
            sections[member].header = (Elf64_Shdr){0};
        else if (member < count && sections[member].header.sh_flags & SHF_ALLOC)
            rewriter->discarded = member;
    }
    if (is_first)
        sections[section].header.sh_info =
            elf_editor_add_symbol(&rewriter->editor, dropped_signature());
    else
        sections[section].header = (Elf64_Shdr){0};
}

static bool is_removed(const ElfRewriter *rewriter, size_t section)
{
    return section && section < rewriter->file->sections.count &&
           rewriter->editor.sections.items[section].header.sh_type == SHT_NULL;
}

static void move_to_discarded(ElfRewriter *rewriter)
{
    for (uint32_t i = 0; i < rewriter->symbols.count; i++) {
        ElfSymbol symbol = symbol_at(rewriter, i);
        if (is_removed(rewriter, symbol.section))
            elf_editor_move_symbol(&rewriter->editor, i, rewriter->discarded);
    }
    EACH_REF (section, rewriter->editor.sections) {
        Elf64_Shdr *header = &section->header;
        if (header->sh_type == SHT_RELA && is_removed(rewriter, header->sh_info))
            *header = (Elf64_Shdr){0};
        else if (header->sh_flags & SHF_LINK_ORDER && is_removed(rewriter, header->sh_link))
            header->sh_link = rewriter->discarded;
    }
}

// gold and mold gather these lists by their type, whatever they are called.
static void export_hooks(ElfRewriter *rewriter, const Change *change)
{
    elf_editor_name_section(&rewriter->editor, change->index, ".data.rel.ro");
    Elf64_Shdr *header = &rewriter->editor.sections.items[change->index].header;
    header->sh_type = SHT_PROGBITS;
    header->sh_flags |= SHF_WRITE;
    header->sh_entsize = 0;
    add_alias(
        rewriter,
        (ElfSymbol){{.st_info = GELF_ST_INFO(STB_GLOBAL, STT_OBJECT)}, .section = change->index},
        change);
}

static const char *load_key(Arena *arena, uint64_t symbol, int64_t offset)
{
    return text_format(arena, "%" PRIx64 " %" PRId64, symbol, offset);
}

static void add_load(ElfRewriter *rewriter, const Change *change)
{
    Arena *arena = rewriter->editor.arena;
    ElfSymbol reference = reference_to(symbol_at(rewriter, change->index), change->name);
    AddressLoad *load = NEW(arena, AddressLoad);
    // At offset 0, the symbol itself has become that reference.
    load->symbol =
        change->number ? elf_editor_add_symbol(&rewriter->editor, reference) : change->index;
    load->name = change->name;
    map_put(arena, &rewriter->loads, load_key(arena, change->index, change->number), load);
    vec_push(arena, &rewriter->all_loads, load);
}

static void make_change(ElfRewriter *rewriter, const Change *change)
{
    ElfSymbol symbol;
    switch (change->kind) {
    case CHANGE_IMPORT:
        symbol = reference_to(symbol_at(rewriter, change->index), change->name);
        put_symbol(rewriter, change->index, symbol);
        break;
    case CHANGE_FORGET:
        symbol = reference_to(symbol_at(rewriter, change->index), change->name);
        symbol.entry.st_info = GELF_ST_INFO(STB_WEAK, GELF_ST_TYPE(symbol.entry.st_info));
        set_scope(&symbol, (Scope)change->number);
        put_symbol(rewriter, change->index, symbol);
        break;
    case CHANGE_LOAD_ADDRESS:
        add_load(rewriter, change);
        break;
    case CHANGE_ALIAS:
    case CHANGE_EXPORT_BODY:
        add_alias(rewriter, symbol_at(rewriter, change->index), change);
        break;
    case CHANGE_SCOPE:
        symbol = symbol_at(rewriter, change->index);
        set_scope(&symbol, (Scope)change->number);
        put_symbol(rewriter, change->index, symbol);
        break;
    case CHANGE_ALLOCATE:
        allocate_common(rewriter, change);
        break;
    case CHANGE_DROP_GROUP: // once the others no longer need its sections
        break;
    case CHANGE_EXPORT_HOOKS:
        export_hooks(rewriter, change);
        break;
    }
}

static void load_addresses(ElfRewriter *rewriter, size_t table)
{
    const ElfFile *file = rewriter->file;
    ElfEditor *editor = &rewriter->editor;
    size_t code = file->sections.items[table].header.sh_info;
    ElfRelocations relocations = elf_code_relocations(file, &file->sections.items[table]);
    for (GElf_Rela entry; elf_next_relocation(&relocations, &entry);) {
        size_t symbol = GELF_R_SYM(entry.r_info);
        if (symbol >= rewriter->symbols.count || !rewriter->changed[symbol].name ||
            elf_reach(file, code, &entry) != REACH_IF_LOADED)
            continue;
        AddressLoad *load = map_get(&rewriter->loads,
                                    load_key(editor->arena, symbol, elf_near_offset(file, &entry)));
        if (!load)
            continue;
        load->steps |= elf_load_from_got(file, &entry, load->symbol,
                                         (uint8_t *)elf_editor_contents(editor, code)->data);
        memcpy(elf_editor_contents(editor, table)->data +
                   (size_t)(relocations.next - 1) * sizeof entry,
               &entry, sizeof entry);
    }
}

static bool rewrite(ElfRewriter *rewriter, Changes changes)
{
    const ElfFile *file = rewriter->file;
    EACH (change, changes) {
        if (change.kind != CHANGE_DROP_GROUP && change.kind != CHANGE_EXPORT_HOOKS)
            change.index += (uint32_t)rewriter->symbols.first_global;
        make_change(rewriter, &change);
    }
    for (size_t i = 0; i < file->sections.count && rewriter->all_loads.count; i++)
        load_addresses(rewriter, i);
    EACH (change, changes)
        if (change.kind == CHANGE_DROP_GROUP)
            drop_group(rewriter, change.index);
    if (rewriter->discarded)
        move_to_discarded(rewriter);
    EACH (load, rewriter->all_loads)
        if (load->steps != LOAD_IS_WHOLE)
            return reading_fail(file->reading,
                                "its code finds the page of %s and the place within it by "
                                "different offsets, so the two cannot be in different parts",
                                load->name);
    return elf_is_whole(file);
}

bool rewrite_object(Buffer *out, const char *name, Bytes bytes, Changes changes, Diags *diags)
{
    if (!changes.count) {
        buffer_add_bytes(out, bytes.data, bytes.size);
        return true;
    }
    Arena scratch = {0};
    ElfFile file;
    bool is_done = elf_open_alone(&scratch, name, bytes, &file, diags);
    if (is_done) {
        ElfRewriter rewriter = {&file, elf_editor_copy(&scratch, &file),
                                .symbols = elf_symbols(&file, SHT_SYMTAB)};
        rewriter.changed = NEW_ARRAY(&scratch, ElfSymbol, rewriter.symbols.count);
        is_done = rewrite(&rewriter, changes);
        elf_editor_write(&rewriter.editor, out);
    }
    arena_free(&scratch);
    return is_done;
}

static void add_dropped_group(ElfEditor *editor)
{
    Elf64_Shdr header = {.sh_type = SHT_GROUP,
                         .sh_link = (Elf64_Word)editor->symbols,
                         .sh_info = elf_editor_add_symbol(editor, dropped_signature()),
                         .sh_addralign = sizeof(Elf32_Word),
                         .sh_entsize = sizeof(Elf32_Word)};
    size_t group = elf_editor_add_section(editor, ".group", header);
    header = (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC | SHF_GROUP};
    Elf32_Word words[] = {GRP_COMDAT,
                          (Elf32_Word)elf_editor_add_section(editor, ".rodata.dropped", header)};
    buffer_add_bytes(elf_editor_contents(editor, group), words, sizeof words);
}

// A note is the one kind of section that no linker collects as garbage.
void rewrite_preamble(Buffer *out, uint16_t machine, const char *note)
{
    Arena scratch = {0};
    ElfEditor editor = elf_editor_create(&scratch, machine);
    add_dropped_group(&editor);
    // llvm-strip drops a note that is not loaded.
    Elf64_Nhdr header = {(Elf64_Word)strlen(NOTE_OWNER) + 1, (Elf64_Word)strlen(note) + 1, 0};
    Buffer *contents = elf_editor_contents(
        &editor, elf_editor_add_section(
                     &editor, NOTE_SECTION,
                     (Elf64_Shdr){.sh_type = SHT_NOTE, .sh_flags = SHF_ALLOC, .sh_addralign = 4}));
    buffer_add_bytes(contents, &header, sizeof header);
    buffer_add_bytes(contents, NOTE_OWNER, sizeof NOTE_OWNER);
    buffer_add(contents, note);
    do
        buffer_add_char(contents, '\0');
    while (contents->size % sizeof(Elf64_Word));
    elf_editor_write(&editor, out);
    arena_free(&scratch);
}

const char *rewrite_read_note(Arena *arena, const char *path)
{
    Arena scratch = {0};
    Bytes bytes;
    ElfFile file;
    const char *note = NULL;
    if (file_map(&scratch, path, &bytes, NULL) &&
        elf_open_alone(&scratch, path, bytes, &file, &(Diags){.arena = &scratch}))
        for (size_t i = 0; i < file.sections.count; i++)
            if (text_equal(file.sections.items[i].name, NOTE_SECTION))
                note = view_copy_text(arena, view_from(elf_section_bytes(&file, i),
                                                       sizeof(Elf64_Nhdr) + sizeof NOTE_OWNER));
    arena_free(&scratch);
    return note;
}
