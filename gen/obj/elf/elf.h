// ELF, through libelf: elf.c opens a file and hands it to object.c or image.c.
#pragma once

#include <gelf.h>

#include "obj/elf/placeholder.h"
#include "obj/layout.h"

enum { SHF_X86_64_LARGE = 0x10000000 };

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

// The same for a caller that wants no Object. The file is open until `arena` is freed, and its
// names point into `bytes`.
bool elf_open_alone(Arena *arena, const char *name, Bytes bytes, ElfFile *file, Diags *diags);

// Whether nothing that was read from such a file was damaged. If it was, reports it.
bool elf_is_whole(const ElfFile *file);

const ElfMachine *elf_machine(GElf_Half number);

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

// The symbol as a placeholder, and a placeholder's scope as ELF spells it.
Placeholder elf_placeholder(const ElfFile *file, const ElfSymbol *symbol);
unsigned char elf_visibility(Scope scope);

LinkWarnings elf_link_warnings(Arena *arena, const ElfFile *file);

typedef struct {
    const char *name;
    const char *library; // where it is expected; NULL if this file defines it
} ElfVersion;

typedef struct {
    VEC(ElfVersion) list; // by index
    Elf_Data *codes;      // by dynamic symbol; may be NULL
} ElfVersions;

// Reads a linked file's versions, and lists in its object those that it defines.
ElfVersions elf_versions(const ElfFile *file, const ElfSymbols *symbols);
void elf_apply_version(const ElfVersions *versions, size_t index, Symbol *symbol);

// For each dynamic symbol, whether the loader has a relocation of that type for it.
#define ANY_RELOCATION 0
bool *elf_relocated_symbols(const ElfFile *file, size_t symbol_count, GElf_Xword type);

bool elf_read_object(const ElfFile *file);
bool elf_read_image(const ElfFile *file);

// Sets the object's `sizes` and `extent`, but for `reached`, which needs the relocations.
void elf_measure(const ElfFile *file);
void elf_measure_reach(const ElfFile *file, const Layout *layout);

// Whether a relocation of that type leads no further than the span of an image.
bool elf_is_short(const ElfMachine *machine, GElf_Xword type);

// Sets the object's `thread_data`, and what it asks of the stack.
void elf_read_thread_and_stack(const ElfFile *file);

// What a relocation of that type asks of the image that it goes into.
typedef enum {
    ADDRESSING_FREE,
    ADDRESSING_DIRECT,     // the symbol must be bound within the image
    ADDRESSING_ABSOLUTE,   // the image must be at a fixed address
    ADDRESSING_GOT,        // the loader gives the address, in a slot
    ADDRESSING_STATIC_TLS, // the thread data must be in the block that each thread starts with
    ADDRESSING_MAIN_TLS,   // the image must be the program
} Addressing;

Addressing elf_addressing(const ElfMachine *machine, GElf_Xword type, const ElfSection *patched);

// Where the symbol of a relocation may be, in a library of several files.
typedef enum {
    REACH_ANY_FILE,
    REACH_IF_LOADED, // anywhere, once the code is changed to load the address
    REACH_SAME_FILE,
} ElfReach;

// `patched` is the index of a section.
ElfReach elf_reach(const ElfFile *file, size_t patched, const GElf_Rela *entry);

// The entries of a relocation section if it is for code, and otherwise none.
ElfRelocations elf_code_relocations(const ElfFile *file, const ElfSection *table);

// For REACH_IF_LOADED: how far the address is from the symbol.
int64_t elf_near_offset(const ElfFile *file, const GElf_Rela *entry);

// Changes such an entry and its instruction to load the address of `symbol`. Returns bits that make
// LOAD_IS_WHOLE once each instruction of the sequence has been changed.
enum { LOAD_IS_WHOLE = 3 };
unsigned elf_load_from_got(const ElfFile *file, GElf_Rela *entry, uint32_t symbol, uint8_t *code);

// Sets SYMBOL_CONFINED and SYMBOL_EARLY.
void elf_mark_confined(const ElfFile *file, const ElfSymbols *symbols, Layout *layout);

// APX has three relocations again for each of its longer prefixes. Gives the one that they repeat.
GElf_Xword elf_x86_64_plain_type(GElf_Xword type);
