// What Ninja remembers of a build, read without letting it write anything.
#pragma once

#include "base/diag.h"
#include "base/map.h"

// A file in Ninja's log of header dependencies.
typedef struct NinjaFile {
    const char *path; // absolute, or relative to the build folder
    VEC(struct NinjaFile *) inputs;
    void *user; // for the caller
} NinjaFile;

// path -> NinjaFile. A log that is absent, of an unknown version or cut short gives what it has.
Map ninja_read_dependencies(Arena *arena, const char *build_dir);

// The outputs, as a set, that `ninja` would now make with another command than it last did.
// Warns if that cannot be told.
Map ninja_changed_commands(Arena *arena, const char *ninja, const char *build_dir,
                           const char *manifest, Diags *diags);
