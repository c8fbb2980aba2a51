// How far the code of two objects can be compared, given how each was compiled.
#pragma once

#include "graph/graph.h"

typedef enum {
    BUILT_DIFFERENTLY,
    BUILT_ALIKE,       // by one compiler, with the same flags for code generation
    BUILT_UNOPTIMISED, // that, and without optimisation
} Likeness;

// How a Compile generates code. Zeroed for a prebuilt object.
typedef struct {
    const char *flags; // the same pointer for the same flags
    bool is_optimised;
} CodeGeneration;

// By Compile.index.
const CodeGeneration *likeness_describe(Arena *arena, const Model *model);

Likeness likeness_of(CodeGeneration a, CodeGeneration b);
Likeness likeness_of_units(const CodeGeneration *generations, const Unit *a, const Unit *b);
