// Where the files that a target builds are installed. They are copied as they are: their run paths
// are relative, and their links and linker scripts name only their neighbours.
#pragma once

#include "install/contents.h"
#include "manifest/spec.h"

bool products_are_installed(const Spec *spec, const Target *target);

// The place below the prefix for one of the target's build products.
const char *products_path(Arena *arena, const Spec *spec, const Target *target, const char *file);

void products_add(Contents *contents, const Spec *spec, const Target *target);
