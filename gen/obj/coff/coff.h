// COFF objects, import libraries and PE images, and the tables that they share.
#pragma once

#include "obj/reading.h"

bool coff_detect(Bytes bytes);
bool coff_read(const Reading *reading);

// A member of an import library in the short form, as Microsoft's and LLVM's tools write them.
bool coff_import_detect(Bytes bytes);
bool coff_import_read(const Reading *reading);

// Windows DLLs and programs.
bool pe_detect(Bytes bytes);
bool pe_read(const Reading *reading);

enum {
    COFF_CODE = 0x20,
    COFF_NOT_LINKED = 0xa00,
    COFF_COMDAT = 0x1000,
    COFF_DISCARDED = 0x2000000,
    COFF_EXECUTABLE = 0x20000000,
};
#define COFF_WRITABLE 0x80000000

typedef struct {
    const char *name;
    uint32_t flags;
    uint32_t address, size; // in memory
    View bytes, relocations;
} CoffSection;

typedef struct {
    const Reading *reading;
    VEC(CoffSection) sections; // from 1
    View symbols;
    View strings; // they last as long as the object
    size_t symbol_size;
} CoffFile;

enum { COFF_HEADER_SIZE = 20, COFF_RELOCATION_SIZE = 10 };
enum { COFF_EXTERNAL = 2, COFF_STATIC = 3, COFF_WEAK_EXTERNAL = 105 };

typedef struct {
    const char *name;
    uint32_t value;
    size_t section; // 0 if it is in none
    bool is_absolute;
    uint8_t storage;
    View extra;  // the auxiliary records that follow
    size_t next; // the index after them
} CoffSymbol;

// Reads the tables whose header, ordinary or bigobj, is at `at`. Sets the format, arch and sizes.
CoffFile coff_open(const Reading *reading, uint64_t at);

size_t coff_symbol_count(const CoffFile *file);
CoffSymbol coff_symbol(const CoffFile *file, size_t index);

// NULL for a machine that we do not know.
const char *coff_arch(uint16_t machine);

// The kind and SYMBOL_WRITABLE flag of what is defined in a section.
void coff_describe(const CoffSection *section, Symbol *symbol);

// Takes `__imp_`, which becomes SYMBOL_DLLIMPORT, and i386's `_` off the name.
void coff_undecorate(const Object *object, Symbol *symbol);

// Acts on the linker options that an object carries: `/EXPORT:name` above all.
void coff_apply_directives(const Reading *reading, View text);

// Whether the object is a member of an import library in the long form, as GNU tools write them.
bool coff_import_is_long(const CoffFile *file);
void coff_import_read_long(const CoffFile *file);
