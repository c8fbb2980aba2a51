// The files of templates/, and the bytecode of those of lua/, compiled into the binary.
#pragma once

#include "base/text.h"

typedef struct {
    const char *path; // as in the source tree: "templates/export.h.in"
    const char *text;
    size_t size;
} Embedded;

// Sorted by path, and ended by an entry with none.
extern const Embedded embedded_files[];

// NULL if there is no such file.
const Embedded *embedded_find(const char *path);

// A template with each @NAME@ filled in from `values`: a name, its value, the next name, and so
// on. Values are inserted as they are and never read again.
const char *embedded_fill(Arena *arena, const char *path, Strings values);
