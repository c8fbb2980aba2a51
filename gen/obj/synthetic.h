// The names that compilers, sanitizers, profilers and linkers make up for their own bookkeeping.
#pragma once

#include "obj/object.h"

bool synthetic_name(const char *name);

// Sets SYMBOL_SYNTHETIC on what a coverage or sanitizer runtime adds to an image's exports.
// So are the private names between automatic parts, by which such a part is known.
void synthetic_mark_exports(Object *image);

// The NAME of __start_NAME or __stop_NAME, or NULL.
const char *synthetic_bracketed_section(const char *name);

// Those two names.
Strings synthetic_section_brackets(Arena *arena, const char *section);

// Whether one of Object.gathered is read as one list although nothing names its ends.
bool synthetic_section_is_always_walked(const char *section);

// Whether an ELF linker defines it as a place in the file that it is making, such as `_end`.
bool synthetic_marks_place_in_file(const char *name);

// Whether a link has it although no object or library defines it.
bool synthetic_needs_no_definition(const char *name);

// Whether each linked file has its own symbol, group or section of this name: a slot that unwind
// tables reach by a short offset, a thunk that a PLT would disturb, or what a sanitizer or a
// profiler keeps for each file.
bool synthetic_is_per_image(const char *name);
