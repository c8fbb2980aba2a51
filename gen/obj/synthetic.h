// The names that compilers, sanitizers, profilers and linkers make up for their own bookkeeping.
#pragma once

#include "obj/object.h"

bool synthetic_name(const char *name);

// Sets SYMBOL_SYNTHETIC on what a coverage or sanitizer runtime adds to an image's exports.
// So are the private names between automatic parts, by which such a part is known.
void synthetic_mark_exports(Object *image);

// The NAME of __start_NAME or __stop_NAME, or NULL.
const char *synthetic_bracketed_section(const char *name);

// Whether each linked file must keep its own copy: a slot that unwind tables reach by a short
// offset, or a thunk that a PLT would disturb.
bool synthetic_is_per_image(const char *name);
