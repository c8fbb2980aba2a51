// The names of an automatic library's files, which a manifest's build must know before the splitter
// runs.
#pragma once

#include "base/text.h"

// In place of a part's name, for a file that holds only the trampolines of lazy parts.
#define PART_FILE_TRAMPOLINES "trampolines"

// Where a part's name goes into the umbrella's: before `.so.1`, or else before the last dot.
size_t part_file_stem_length(const char *umbrella);

// lib/libx.core.so.1, for the part `core` of lib/libx.so.1.
const char *part_file_name(Arena *arena, const char *umbrella, const char *part);
