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
    COFF_MANY_RELOCATIONS = 0x1000000,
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

#define COFF_ANONYMOUS_HEADER "\0\0\xff\xff"
#define COFF_BIG_CLASS "\xC7\xA1\xBA\xD1\xEE\xBA\xA9\x4B\xAF\x20\xFA\xF6\x6A\xA4\xDC\xB8"
#define COFF_BASE_64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

enum { COFF_HEADER_SIZE = 20, COFF_SECTION_SIZE = 40, COFF_RELOCATION_SIZE = 10 };
enum { COFF_BIG_SYMBOL_SIZE = 20, COFF_NAME_SIZE = 8, COFF_LAST_SMALL_SECTION = 0xfeff };
enum {
    COFF_SELECT_NO_DUPLICATES = 1,
    COFF_SELECT_ANY = 2,
    COFF_SELECT_ASSOCIATIVE = 5,
    COFF_SELECT_LARGEST = 6
};
enum { COFF_ADDR64 = 1, COFF_ADDR32NB = 3, COFF_REL32 = 4 }; // the relocations of x86-64
enum { COFF_EXTERNAL = 2, COFF_STATIC = 3, COFF_WEAK_EXTERNAL = 105 };

typedef struct {
    const char *name;
    uint32_t value;
    size_t section; // 0 if it is in none
    bool is_absolute;
    uint8_t storage;
    uint16_t type;
    View extra;  // the auxiliary records that follow
    size_t next; // the index after them
} CoffSymbol;

// Reads the tables whose header, ordinary or bigobj, is at `at`. Sets the format, arch and sizes.
CoffFile coff_open(const Reading *reading, uint64_t at);

size_t coff_symbol_count(const CoffFile *file);
CoffSymbol coff_symbol(const CoffFile *file, size_t index);

bool coff_is_section_start(const CoffFile *file, const CoffSymbol *entry);

// NULL for a machine that we do not know.
const char *coff_arch(uint16_t machine);

// The kind and SYMBOL_WRITABLE flag of what is defined in a section.
void coff_describe(const CoffSection *section, Symbol *symbol);

// Takes `__imp_`, which becomes SYMBOL_DLLIMPORT, and i386's `_` off the name.
void coff_undecorate(const Object *object, Symbol *symbol);

static inline bool coff_is_constant(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_DATA && !(symbol->flags & SYMBOL_WRITABLE);
}

// What a relocation needs of its symbol.
typedef enum {
    COFF_REACH_NEAR,    // to be in the same file
    COFF_REACH_CALL,    // any code that leads to it
    COFF_REACH_HANDLER, // the same if it is a function; data must be in the same file
    COFF_REACH_ADDRESS, // its true address, in a register
    COFF_REACH_POINTER, // the same, in data
    COFF_REACH_DEBUG,   // nothing
} CoffReach;

CoffReach coff_reach(const char *section, uint32_t flags, Bytes bytes, uint32_t offset,
                     uint16_t type);

// Whether it is the loader or the startup code that reads the section: hooks and resources.
bool coff_is_for_loader(const char *section);

// What a section of the user's own naming has in common with those that it joins; or NULL.
const char *coff_gathered_name(Arena *arena, const CoffSection *section);

typedef struct {
    const char *text;         // as written
    const char *name, *value; // in lower case; and without quotes, or ""
} CoffDirective;

typedef VEC(CoffDirective) CoffDirectives;

// Appends the linker options that an object carries.
void coff_read_directives(Arena *arena, View text, CoffDirectives *directives);

// Acts on the linker options that an object carries: `/EXPORT:name` above all.
void coff_apply_directives(const Reading *reading, View text);

// Whether the object is a member of an import library in the long form, as GNU tools write them.
bool coff_import_is_long(const CoffFile *file);
void coff_import_read_long(const CoffFile *file);
