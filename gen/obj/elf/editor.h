// Writing a relocatable object: a new one, or a changed copy. A copy keeps every byte of the
// original where it was, and each section that changes is written again after them. So no index
// moves, and whatever the editor does not understand survives. Only obj/ includes this.
#pragma once

#include "base/buffer.h"
#include "obj/elf/elf.h"

typedef struct {
    Elf64_Shdr header;
    Buffer contents; // has an arena once the section is changed or added
} EditedSection;

typedef struct {
    Arena *arena;
    View original;
    Elf64_Ehdr header;
    VEC(EditedSection) sections;
    size_t section_names, symbols, big_indexes; // section indexes; the last is 0 if there is none
} ElfEditor;

// Records are written as this machine lays them out, so the file must be 64-bit, in its byte order.
bool elf_editor_accepts(const ElfFile *file);

ElfEditor elf_editor_copy(Arena *arena, const ElfFile *file);

// An object with no symbols, which asks for no executable stack and rules out no protection.
ElfEditor elf_editor_create(Arena *arena, GElf_Half machine);

// The section's bytes, to change. Valid until a section is added.
Buffer *elf_editor_contents(ElfEditor *editor, size_t section);

void elf_editor_name_section(ElfEditor *editor, size_t section, const char *name);
size_t elf_editor_add_section(ElfEditor *editor, const char *name, Elf64_Shdr header);

// Makes room in a section, and returns its offset.
uint64_t elf_editor_reserve(ElfEditor *editor, size_t section, uint64_t size, uint64_t alignment);

// A symbol's `section` counts if it is not 0; otherwise its entry's own index does.
void elf_editor_put_symbol(ElfEditor *editor, size_t index, ElfSymbol symbol);

// To the start of the section, with no size.
void elf_editor_move_symbol(ElfEditor *editor, size_t index, size_t section);

// It must be global or weak. Returns its index.
uint32_t elf_editor_add_symbol(ElfEditor *editor, ElfSymbol symbol);

void elf_editor_write(ElfEditor *editor, Buffer *out);
