// The name patterns of `exports`, `allow_undefined` and `suppress`. A pattern matches a symbol by
// its mangled name, its demangled name, or that without the parameters or the result type. A
// vtable, type information, a thunk or a guard also goes by the name of what it serves.
#pragma once

#include "base/lists.h"

bool pattern_matches(const char *pattern, const char *mangled, const char *demangled);

// Patterns, indexed so that a name costs the same however many there are.
typedef struct PatternSet PatternSet;

PatternSet *pattern_set_make(Arena *arena, Strings patterns);

// The positions of the patterns that match, in no order. Valid until the next call.
Numbers pattern_set_find(PatternSet *set, const char *mangled, const char *demangled);

// For each name, whether any pattern matches it.
bool *pattern_select(Arena *arena, Strings patterns, Strings names);
