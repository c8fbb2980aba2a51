// Module-definition (.def) files, as far as they say what a DLL exports:
//
//     EXPORTS
//         open @3             ; an export, which some object must define
//         old_open = open     ; a second name
//         close = other.close ; a forwarder
#pragma once

#include "base/buffer.h"
#include "obj/object.h"

typedef struct {
    const char *name;
    const char *target;      // the symbol, or `other.name` for a forwarder
    const char *import_name; // what follows `==`, or NULL
    unsigned ordinal;        // 0 if the linker chooses
    bool is_data, is_private, has_no_name;
} DefExport;

typedef struct {
    VEC(DefExport) exports;
    Strings others; // the words outside EXPORTS
} DefFile;

// Appends what the text says.
void def_file_read(Arena *arena, const char *text, DefFile *file);

void def_file_write(Buffer *out, const DefFile *file);

// Appends a reference for each plain export, and a definition for each other, all marked as
// exported. The linker is left to refuse what is malformed.
void def_file_parse(Arena *arena, const char *text, Object *object);
