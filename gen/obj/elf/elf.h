// ELF, through libelf: elf.c opens a file and hands it to object.c or image.c.
#pragma once

#include <gelf.h>

#include "obj/reading.h"

bool elf_detect(Bytes bytes);
bool elf_read(const Reading *reading);

typedef struct {
    Elf_Scn *handle; // NULL for one made up from the segments
    Elf_Data *data;  // only for such a one
    GElf_Shdr header;
    const char *name;
} ElfSection;

typedef struct {
    GElf_Half number;
    const char *name_32, *name_64; // by the file's class
    GElf_Xword copy, pointer;      // relocation types
} ElfMachine;

typedef struct {
    const Reading *reading;
    View bytes;
    Elf *handle;
    GElf_Ehdr header;
    const ElfMachine *machine;
    VEC(ElfSection) sections;
} ElfFile;

typedef struct {
    Elf_Data *entries, *big_indexes;
    View names;
    size_t count, first_global;
} ElfSymbols;

typedef struct {
    GElf_Sym entry;
    const char *name;
    size_t section; // 0 if it is undefined, absolute or common
} ElfSymbol;

typedef struct {
    Elf_Data *entries;
    bool has_addends;
    int next;
} ElfRelocations;

// Opens `bytes`, which are the file being read or lie within it, until the scratch arena is freed.
bool elf_open(const Reading *reading, View bytes, ElfFile *file);

// For a linked file with no section headers. False if it is damaged.
bool elf_sections_from_segments(ElfFile *file);

// The first section of that type, or NULL.
const ElfSection *elf_find_section(const ElfFile *file, GElf_Word type);

// A section's bytes as they are in the file.
View elf_section_bytes(const ElfFile *file, size_t index);

// A section's records, for gelf_get*. NULL, with the file marked as damaged, if they are not there.
Elf_Data *elf_section_data(const ElfFile *file, const ElfSection *section);

// The symbol table of that type, empty if there is none. Its names last as long as the object.
ElfSymbols elf_symbols(const ElfFile *file, GElf_Word type);
ElfSymbol elf_symbol(const ElfFile *file, const ElfSymbols *symbols, size_t index);

// The entries of a relocation section; none for a section of another type.
ElfRelocations elf_relocations(const ElfFile *file, const ElfSection *section);
bool elf_next_relocation(ElfRelocations *relocations, GElf_Rela *entry);

// The format-neutral form of a symbol.
Symbol elf_describe(const ElfFile *file, const ElfSymbol *symbol);

bool elf_read_object(const ElfFile *file);
bool elf_read_image(const ElfFile *file);

// What a relocation of that type asks of the image that it goes into.
typedef enum {
    ADDRESSING_FREE,
    ADDRESSING_DIRECT,   // the symbol must be bound within the image
    ADDRESSING_ABSOLUTE, // the image must be at a fixed address
    ADDRESSING_MAIN_TLS, // the image must be the program
} Addressing;

Addressing elf_addressing(const ElfMachine *machine, GElf_Xword type, const ElfSection *patched);
