// What the names of the C and C++ runtimes say about their effects.
#pragma once

#include <stdbool.h>

// Whether using the name changes nothing but the objects that it is given. False if in doubt.
bool runtime_is_inert(const char *name);

// A use of the runtime after which it matters who came first.
typedef struct {
    const char *state; // such as "the program's output"; NULL if it appends to what it is given
    bool writes;
} RuntimeUse;

// NULL if using the name is none.
const RuntimeUse *runtime_use(const char *name);
