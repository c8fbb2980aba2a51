// Placeholders: ELF symbols that have all that a linker looks at, and nothing behind them. Linked
// into a library, they make a stub to link against, or an umbrella.
#pragma once

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/diag.h"

typedef enum {
    STORAGE_NONE, // it is undefined
    STORAGE_CODE,
    STORAGE_CONSTANT,
    STORAGE_RELOCATED, // constant once the loader has patched it
    STORAGE_DATA,
    STORAGE_ZEROS,
    STORAGE_THREAD_DATA,
    STORAGE_THREAD_ZEROS,
    STORAGE_COMMON,
    STORAGE_ABSOLUTE,
} Storage;

// A symbol's visibility, from the widest to the narrowest.
typedef enum { SCOPE_DEFAULT, SCOPE_PROTECTED, SCOPE_HIDDEN } Scope;

typedef struct {
    const char *name;    // ends in @VERSION if only that version will do, or @@VERSION in an object
    const char *version; // the default one that a library gives it, or NULL
    uint64_t size, alignment;
    uint64_t value;   // with the next two, the same for all the names of one thing
    uint32_t section; // its index in the file
    uint32_t file;    // for the caller to number
    uint8_t info;     // its type and binding, as ELF packs them
    Storage storage;
    Scope scope;
    bool is_sought; // in a library: the loader looks it up, to fill in some use of it
} Placeholder;

typedef VEC(Placeholder) Placeholders;

// The name without any @VERSION or @@VERSION.
const char *placeholder_plain_name(Arena *arena, const Placeholder *placeholder);

bool placeholder_is_weak(const Placeholder *placeholder);
bool placeholder_is_thread_local(const Placeholder *placeholder);

// Whether it defines a function; and whether the loader calls that to choose the real one.
bool placeholder_is_function(const Placeholder *placeholder);
bool placeholder_is_indirect(const Placeholder *placeholder);

// Whether a program may take it for a variable, and copy it. Assembly keeps tables among its code.
bool placeholder_may_be_data(const Placeholder *placeholder);

// Code can be written for two machines, and the other is AArch64.
bool placeholders_are_x86(uint16_t machine);

// A strong symbol of its own that is of the same kind as `original`; if that is NULL, it is code.
Placeholder placeholder_like(const Placeholder *original, const char *name);

// The same, but it gives way to any strong definition.
Placeholder placeholder_weakened(Placeholder placeholder);

// A reference that may stay undefined.
Placeholder placeholder_optional(const char *name);
Placeholder placeholder_optional_like(const Placeholder *original, const char *name);

// How a file is encoded, where that is not as the editor writes it. All zero if it is.
typedef struct {
    uint8_t word_class, byte_order;
    uint32_t flags; // which tell one ABI of a machine from another
} ElfEncoding;

// What GNU's linkers print when a program uses a name. It is in the section `.gnu.warning.NAME`.
typedef struct {
    const char *section, *text;
} LinkWarning;

typedef VEC(LinkWarning) LinkWarnings;

// What a linked library shows to a linker.
typedef struct {
    uint16_t machine;
    Placeholders symbols; // its exports and imports
    Strings versions;     // those that it defines, oldest first
    ElfEncoding encoding;
    LinkWarnings warnings;
} ElfInterface;

// The names point into the file, which stays mapped until `arena` is freed.
bool placeholders_read(Arena *arena, const char *path, ElfInterface *interface, Diags *diags);

// Appends a relocatable object that has the interface's symbols. It leaves their default versions
// to a version script.
void placeholders_write(Buffer *out, const ElfInterface *interface);

// The same, with imports that --gc-sections does not drop.
void placeholders_write_retained(Buffer *out, const ElfInterface *interface);

// The same, with a pointer to each. The library that is linked from it shows which are preemptible.
void placeholders_write_probe(Buffer *out, const ElfInterface *interface);
