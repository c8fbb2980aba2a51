// One symbol table for every format. Nothing outside obj/ knows how a file is laid out.
#pragma once

#include "base/bytes.h"
#include "base/diag.h"
#include "base/format.h"

typedef enum { SYMBOL_UNKNOWN, SYMBOL_FUNCTION, SYMBOL_DATA, SYMBOL_THREAD_DATA } SymbolKind;

typedef enum {
    BINDING_STRONG,
    BINDING_WEAK,   // a copy that the linker may merge (COMDAT, UNIQUE), or an optional reference
    BINDING_COMMON, // a tentative C definition
    BINDING_LOCAL,  // only writable data is listed with this binding
} Binding;

typedef enum {
    SYMBOL_DEFINED = 1 << 0,
    SYMBOL_EXPORTED = 1 << 1,     // a definition that other images may use: visible, or dllexport
    SYMBOL_WRITABLE = 1 << 2,     // data that the program can change
    SYMBOL_DLLIMPORT = 1 << 3,    // a reference through an import slot
    SYMBOL_USED_BY_CODE = 1 << 4, // type information that code or an exception table refers to
    SYMBOL_DEVICE = 1 << 5,       // lives in relocatable GPU code, apart from the host's names
} SymbolFlag;

typedef struct {
    const char *name;    // mangled, without Mach-O's `_`, COFF's `__imp_` or an ELF version
    const char *version; // NULL if it has none
    uint64_t size;       // 0 if unknown
    SymbolKind kind;
    Binding binding;
    unsigned flags; // SymbolFlag bits
} Symbol;

typedef enum { OBJECT_RELOCATABLE, OBJECT_SHARED, OBJECT_EXECUTABLE } ObjectKind;

// What the bytes that take up memory at run time hold.
typedef enum { SECTION_CODE, SECTION_DATA, SECTION_GPU, SECTION_KIND_COUNT } SectionKind;

// An object file, an archive member or a linked image. For an image, the symbols are its exports
// and imports.
typedef struct {
    const char *path;
    const char *member; // its name within the archive at `path`, or NULL
    Format format;
    ObjectKind kind;
    VEC(Symbol) symbols;
    uint64_t sizes[SECTION_KIND_COUNT];
    bool has_initializer; // runs code of its own at load time, beyond the runtime's boilerplate
    const char *non_pic;  // why it cannot go into a shared library, or NULL
    const char *soname;
    Strings needed; // the libraries that an image loads
} Object;

typedef VEC(Object) Objects;

// Appends the file's one object, or each member of an archive. Nothing stays mapped.
bool object_read(Arena *arena, const char *path, Objects *objects, Diags *diags);
