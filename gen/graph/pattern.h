// The name patterns of `exports`, `allow_undefined` and `suppress`. A pattern matches a symbol by
// its mangled name, its demangled name, or its demangled name without the parameters.
#pragma once

#include "base/text.h"

bool pattern_matches(const char *pattern, const char *mangled, const char *demangled);

// The first of `patterns` that matches, or NULL. `scratch` holds the demangled name.
const char *pattern_find(Arena *scratch, Strings patterns, const char *mangled);

// For each name, whether any pattern matches it. Unlike pattern_find, this reads MSVC's names.
bool *pattern_select(Arena *arena, Strings patterns, Strings names);

// The length of a demangled name without its parameters and the qualifiers after them.
size_t pattern_stem_length(const char *demangled);
