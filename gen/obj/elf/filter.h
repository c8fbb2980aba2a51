// The last touches to a linked filter library, which no linker's flag can ask for.
#pragma once

#include "base/buffer.h"
#include "base/diag.h"
#include "base/map.h"

// Begins the name of a variable by which the filtees reach the filter. It is no part of the
// library's interface: only a loader takes it for an export.
#define FILTER_ENTRY_PREFIX "cleave_filter_"

// Makes sure that a loader finds nothing in the library but that and `trampolines`, a set of names,
// and that it searches the filtees in the order in which they are needed. They must be the first
// that it needs, and it must have been linked with --hash-style=gnu.
bool filter_finish(const char *path, Buffer *library, const Map *trampolines, Diags *diags);

// Makes a 64-bit library refuse to load unless its filtees define these versions, in place of those
// that it was linked to want. Each has the length of the one that it replaces, and the same first
// `key_length` characters.
bool filter_require(const char *path, Buffer *library, Strings versions, size_t key_length,
                    Diags *diags);
