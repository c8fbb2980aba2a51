// The record of a finished generation: all that it read and wrote. It is removed before any file
// is replaced and written after the last, so a build folder that has one is whole.
#pragma once

#include "base/process.h"
#include "base/tree.h"

typedef struct {
    const char *cleave; // the binary that generated
    Watches inputs;
    Lookups programs; // another PATH may lead to others
    Watches outputs;  // undated, for reproducibility: none is later than `written`
    int64_t written;  // the date of the stamp's file
    Strings products; // the libraries, programs and generated files that Ninja is to make
} Stamp;

// False if the file is absent or damaged.
bool stamp_read(Arena *arena, const char *path, Stamp *stamp);
bool stamp_write(Arena *arena, const char *path, Stamp *stamp, Diags *diags);

// Its outputs and products, as absolute paths.
Strings stamp_files(Arena *arena, const Stamp *stamp, const char *build_dir);

// Whether nobody has touched what generation wrote.
bool stamp_outputs_hold(const Stamp *stamp);

// Whether every file is as it was. Relative paths start from `source_dir`.
bool stamp_holds(Arena *arena, const Stamp *stamp, const char *source_dir);
