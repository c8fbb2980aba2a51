// What the parts of build.ninja share while it is written.
#pragma once

#include "base/output.h"
#include "emit/ninja.h"
#include "manifest/layout.h"
#include "manifest/spec.h"

// Links wait for this check. `goal` is unset in build.ninja; a build of just some targets sets it,
// and so puts a check of their own images in its place. See build_file_goal.
#define WRITER_CHECK LAYOUT_PRIVATE "/checked"
#define WRITER_GOAL_VARIABLE "goal"

typedef struct {
    Arena *scratch; // emptied after each target
    const Spec *spec;
    Batch *batch; // for the small files that edges read
    Output *file;
    Buffer *out;
    Strings cleave;          // the binary as an input; empty if its date would make Ninja loop
    bool has_common_headers; // `generate` makes some that no target lists
} Writer;

// How Ninja names a source path.
const char *writer_source(const Writer *writer, const char *path);

// Adds a private file to the batch, and returns it as a build product.
const char *writer_support_file(const Writer *writer, const char *name, const char *ending,
                                const Buffer *contents);

// The same for a C file, with an edge that compiles it to `object`. Returns `object`.
const char *writer_support_object(const Writer *writer, const char *name, const Buffer *text,
                                  const char *object);

// The rule for a compile command.
const char *writer_compile_rule(Arena *arena, const Compile *compile);
