// Edits to the user's files. Nothing changes on disk until all of them are written together.
#pragma once

#include "base/file.h"
#include "base/map.h"

// Replaces `length` bytes, which hold no line end, with `text`. Edits are made to whole tokens, so
// two that overlap start at the same offset.
typedef struct {
    size_t offset, length;
    const char *text;
} Edit;

typedef VEC(Edit) Edits;

typedef struct {
    const char *path; // absolute, with links resolved
    const char *text; // as it was read
    size_t size;
    Edits **edits;   // by offset; NULL until there is one
    unsigned *lines; // by offset; NULL until one is asked for
} PatchedFile;

// Start with `Patch patch = {.arena = arena};`
typedef struct {
    Arena *arena;
    VEC(PatchedFile *) files;
    Map by_path;
} Patch;

// Reads the file the first time. NULL if that fails.
PatchedFile *patch_open(Patch *patch, const char *path);

// Returns whether the edit is new. One that adds a line goes before others at its offset.
bool patch_edit(Patch *patch, PatchedFile *patched, Edit edit);

// Drops every edit.
void patch_clear(Patch *patch);

// Whether another edit, other than an added line, claims some of the same bytes.
bool patch_conflicts(const PatchedFile *patched, Edit edit);

Edits patched_edits_at(const PatchedFile *patched, size_t offset);

// In the text as it was read, from 1.
unsigned patched_line(Patch *patch, PatchedFile *patched, size_t offset);

// How lines end around `offset`.
const char *patched_newline(const PatchedFile *patched, size_t offset);

// Each replaces all the files or none. Writing fails if a file has changed since it was read.
bool patch_write(const Patch *patch, Diags *diags);
bool patch_undo(const Patch *patch, Diags *diags);

// A unified diff, for `patch -p1` or `git apply` in `root`.
bool patch_print(Buffer *out, const Patch *patch, const char *root, Diags *diags);
