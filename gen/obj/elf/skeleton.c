#include "obj/elf/skeleton.h"

#include "base/file.h"
#include "obj/elf/editor.h"

#define MARK_SECTION ".cleave.marks"

static GElf_Half machine_of(const char *arch)
{
    return text_equal(arch, "x86_64") ? EM_X86_64 : text_equal(arch, "aarch64") ? EM_AARCH64 : 0;
}

bool skeleton_suits(const char *arch)
{
    return machine_of(arch);
}

static const char *full_name(Arena *arena, const Symbol *symbol)
{
    bool is_default = (symbol->flags & (SYMBOL_DEFINED | SYMBOL_OLD_VERSION)) == SYMBOL_DEFINED;
    return symbol->version ? text_format(arena, "%s%s%s", symbol->name, is_default ? "@@" : "@",
                                         symbol->version)
                           : symbol->name;
}

static ElfSymbol describe(Arena *arena, const Symbol *symbol, size_t section)
{
    static const unsigned char types[] = {
        [SYMBOL_FUNCTION] = STT_FUNC, [SYMBOL_DATA] = STT_OBJECT, [SYMBOL_THREAD_DATA] = STT_TLS};
    int binding = symbol->binding == BINDING_WEAK ? STB_WEAK : STB_GLOBAL;
    ElfSymbol described = {{.st_info = (unsigned char)GELF_ST_INFO(binding, types[symbol->kind])},
                           .name = full_name(arena, symbol)};
    if (symbol->binding == BINDING_COMMON) {
        described.entry.st_shndx = SHN_COMMON;
        described.entry.st_value = 1; // its alignment
        described.entry.st_size = 1;
    } else if (symbol->flags & SYMBOL_DEFINED) {
        described.section = section;
    }
    // No shared library can stand in for a hidden name.
    if ((symbol->flags & SYMBOL_INTERNAL) ||
        (symbol->binding == BINDING_COMMON && !(symbol->flags & SYMBOL_EXPORTED)))
        described.entry.st_other = STV_HIDDEN;
    return described;
}

Strings skeleton_write(Buffer *out, const char *arch, const Object *object, const Map *names,
                       uint32_t mark)
{
    Arena scratch = {0};
    ElfEditor editor = elf_editor_create(&scratch, machine_of(arch));
    Elf64_Shdr header = {.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC | SHF_WRITE};
    size_t marks = elf_editor_add_section(&editor, MARK_SECTION, header);
    buffer_add_number(elf_editor_contents(&editor, marks), mark, sizeof mark);
    header.sh_flags |= SHF_TLS;
    size_t thread_data = elf_editor_add_section(&editor, ".tdata", header);
    elf_editor_reserve(&editor, thread_data, 1, 1);
    Strings defined = {0};
    EACH_REF (symbol, object->symbols) {
        if (symbol->binding == BINDING_LOCAL || (symbol->flags & SYMBOL_DEVICE) ||
            !map_get(names, symbol->name))
            continue;
        ElfSymbol described =
            describe(out->arena, symbol, symbol->kind == SYMBOL_THREAD_DATA ? thread_data : marks);
        elf_editor_add_symbol(&editor, described);
        if (symbol->flags & SYMBOL_DEFINED)
            vec_push(out->arena, &defined, described.name);
    }
    elf_editor_write(&editor, out);
    arena_free(&scratch);
    return defined;
}

bool skeleton_read_marks(Arena *arena, const char *path, Numbers *marks, Diags *diags)
{
    Bytes bytes;
    ElfFile file;
    if (!file_map(arena, path, &bytes, diags) || !elf_open_alone(arena, path, bytes, &file, diags))
        return false;
    for (size_t section = 0; section < file.sections.count; section++) {
        if (!text_equal(file.sections.items[section].name, MARK_SECTION))
            continue;
        View contents = elf_section_bytes(&file, section);
        for (size_t i = 0; i < view_count(contents, sizeof(uint32_t)); i++)
            vec_push(arena, marks, view_u32(contents, i * sizeof(uint32_t)));
    }
    return elf_is_whole(&file);
}
