// Resolving the names in a manifest.
#pragma once

#include "manifest/spec.h"

// The symbol that a kept library or part defines, so that a linker can be made to need it.
const char *names_anchor(Arena *arena, const char *name);

// Resolves each mention of a dependency or a tool. lua/names.lua has reported those that are wrong.
void names_resolve(Arena *arena, Spec *spec);
