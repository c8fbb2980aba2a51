// Taking the run path out of a linked ELF file.
#pragma once

#include "base/bytes.h"
#include "base/text.h"

typedef struct {
    const char *text;
    size_t start, end; // of its entry, in the file
    size_t table_end;
} RunPath;

// False if the file has none, or is no ELF file.
bool run_path_find(Arena *arena, Bytes file, RunPath *run_path);

// A copy of the file without it.
Bytes run_path_remove(Arena *arena, Bytes file, const RunPath *run_path);
