// The flags in which two compiles differ, of those that can change what a header means.
#pragma once

#include "graph/graph.h"

// Each that only one of the two has. A macro is spelt -DNAME or -DNAME=VALUE.
Strings flag_difference(Arena *arena, const Compile *a, const Compile *b);

// Whether the flag may change a type in any header, without being named there.
bool flag_changes_any_layout(const char *flag);

// "only a.c is compiled with -DX", or NULL. The macros that switch export macros are left out.
const char *flag_difference_describe(Arena *arena, const Unit *a, const Unit *b);

// The macro that one of those flags sets, or NULL.
const char *flag_macro(Arena *arena, const char *flag);
