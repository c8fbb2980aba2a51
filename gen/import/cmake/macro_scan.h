// A reading of C and C++ text that is just good enough to guess export macros. Nothing is
// expanded or evaluated: every branch of a conditional counts.
#pragma once

#include "base/map.h"

// One #define of a macro that could stand before a declaration, or around its type.
typedef struct {
    const char *name;
    Strings body;       // the names in it
    Strings conditions; // the names in the #if and #elif lines that lead to it
    bool exports;       // it spells out dllexport or default visibility
} Definition;

typedef VEC(Definition) Definitions;

typedef struct {
    Definitions definitions;
    Strings includes; // as spelt, without quotes or brackets
} Directives;

Directives macro_scan_directives(Arena *arena, const char *text);

// Adds one to the size_t that `counts` holds for a name, each time it is used outside directives.
void macro_scan_uses(const char *text, const Map *counts);
