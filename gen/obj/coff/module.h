// An x86-64 COFF object in memory, to be edited or made from nothing, and written out.
#pragma once

#include "base/buffer.h"
#include "base/lists.h"
#include "obj/coff/coff.h"

// The flags of three kinds of section, aligned to eight bytes.
#define MODULE_CODE 0x60400020u
#define MODULE_DATA 0xc0400040u
#define MODULE_CONSTANTS 0x40400040u

#define MODULE_ABSOLUTE NONE // in place of a symbol's section

typedef struct {
    uint32_t offset, symbol;
    uint16_t type;
} ModuleRelocation;

typedef struct {
    const char *name;
    uint32_t flags, size;
    Buffer bytes; // empty if it is filled with zeros
    VEC(ModuleRelocation) relocations;
    uint32_t symbol;   // that stands for its start
    uint32_t key;      // of a COMDAT: the symbol by which linkers choose one copy; or NONE
    uint32_t leader;   // the section that it is kept or dropped with; or 0
    uint8_t selection; // how they choose; 0 if it is no COMDAT
    bool is_dropped;   // it is not written, nor are its symbols or the relocations against them
} ModuleSection;

typedef struct {
    const char *name;
    uint32_t section; // 0 if it is undefined, weak or common
    uint32_t value;   // an offset, or the size of a common
    uint8_t storage;
    bool is_pinned; // written although it is in no section and no relocation uses it
    uint16_t type;
    uint32_t fallback, search; // of a weak external: its default, and how archives are searched
} ModuleSymbol;

typedef struct {
    Arena *arena;
    VEC(ModuleSection) sections; // from 1
    VEC(ModuleSymbol) symbols;
    CoffDirectives directives; // as read; to write some, use module_add_directives
} Module;

Module module_make(Arena *arena);

// What only advises a linker, by the numbers of symbols, is read as dropped.
bool module_read(Arena *arena, const char *name, Bytes bytes, Module *module, Diags *diags);

void module_write(Buffer *out, const Module *module);

// These return the index of what they add.
uint32_t module_add_section(Module *module, const char *name, uint32_t flags);
uint32_t module_add_symbol(Module *module, ModuleSymbol symbol);
uint32_t module_refer(Module *module, const char *name);

// Defines an external symbol at the present end of a section.
uint32_t module_label(Module *module, uint32_t section, const char *name);

// These append to a section. A relocation's field holds its addend.
void module_emit(Module *module, uint32_t section, const void *bytes, size_t size);
void module_emit_number(Module *module, uint32_t section, uint64_t number, size_t size);
void module_emit_address(Module *module, uint32_t section, uint16_t type, uint32_t symbol,
                         uint64_t addend);

// Eight bytes of code that jump to the address which is stored at `slot` plus `offset`.
void module_emit_jump(Module *module, uint32_t section, uint32_t slot, uint64_t offset);

void module_add_directives(Module *module, Strings directives);

// The addend of a relocation of a type that coff_reach allows to leave its file.
int64_t module_addend(const ModuleSection *section, const ModuleRelocation *relocation);
void module_set_addend(ModuleSection *section, const ModuleRelocation *relocation, int64_t addend);

// Turns the instruction of a COFF_REACH_ADDRESS into one that loads from that address.
void module_load_instead(ModuleSection *section, const ModuleRelocation *relocation);

static inline CoffReach module_reach(const ModuleSection *section,
                                     const ModuleRelocation *relocation)
{
    return coff_reach(section->name, section->flags, buffer_bytes(&section->bytes),
                      relocation->offset, relocation->type);
}

// Makes a section an ordinary one, which no linker takes for a copy of another.
void module_make_plain(ModuleSection *section);

// Moves read-only data to where a program may write.
void module_make_writable(Module *module, ModuleSection *section);

// Whether it is read-only, so that code may read any copy of it.
bool module_is_constant(const Module *module, const ModuleSymbol *symbol);

static inline ModuleSection *module_section_of(const Module *module, const ModuleSymbol *symbol)
{
    return &module->sections.items[symbol->section == MODULE_ABSOLUTE ? 0 : symbol->section];
}

// A DLL's section of that name, which stays mapped until `arena` is freed; empty if there is none.
View module_read_section(Arena *arena, const char *path, const char *section);
