// The record of a finished generation: all that it read and wrote, with dates and sizes. It is
// removed before any file is replaced and written after the last, so a build folder that has one
// is whole.
#pragma once

#include "base/tree.h"

typedef struct {
    const char *cleave; // the binary that generated
    Watches inputs, outputs;
    Strings products; // the libraries, programs and generated files that Ninja is to make
} Stamp;

// False if the file is absent or damaged.
bool stamp_read(Arena *arena, const char *path, Stamp *stamp);
bool stamp_write(Arena *arena, const char *path, Stamp *stamp, Diags *diags);

// Whether every file is as it was. Relative paths start from `source_dir`.
bool stamp_holds(Arena *arena, const Stamp *stamp, const char *source_dir);
