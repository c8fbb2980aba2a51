// Compiling a source again, unoptimised and with debug information for every type that it sees.
#pragma once

#include "check/finding.h"

// Start with the first three.
typedef struct {
    Arena *arena;
    const Model *model;
    Findings *findings;
    Map paths;          // by a unit's own object: the new one, or "" if that did not compile
    const char *folder; // NULL until one is needed
} DebugObjects;

bool debug_object_is_possible(const Unit *unit);

// Its path. NULL if it does not compile, which is noted as skipped.
const char *debug_object_make(DebugObjects *objects, const Unit *unit);
