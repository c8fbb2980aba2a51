// The names that compilers, sanitizers, profilers and linkers make up for their own bookkeeping.
#pragma once

#include "obj/object.h"

bool synthetic_name(const char *name);

// Sets SYMBOL_SYNTHETIC on what a coverage or sanitizer runtime adds to an image's exports.
void synthetic_mark_runtime_exports(Object *image);
