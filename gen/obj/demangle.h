// C++ names as people write them, and names that stand for the same thing.
#pragma once

#include "base/map.h"

// The readable form of a GCC or Clang name. Any other name comes back as it is.
const char *demangle(Arena *arena, const char *name);

// The readable form of each name, in order. MSVC's names cost one run of llvm-undname for all of
// them, and stay as they are if it is not installed.
Strings demangle_all(Arena *arena, Strings names);

// For callers that come to their names one at a time: demangle_ahead puts MSVC's into `known` in
// one run, and demangle_known is demangle_all for one name, with no run if it is there.
void demangle_ahead(Arena *arena, Map *known, Strings names);
const char *demangle_known(Arena *arena, const Map *known, const char *name);

// One mangled name for all the variants of a constructor or destructor; else `name` itself.
const char *demangle_fold_variant(Arena *arena, const char *name);
