// When to ask the compiler for layouts that objects do not show. A release build has no debug
// information, and even a debug build describes a class with virtual functions only beside its
// vtable. So where two sources have flags or macros that may change a type, both are compiled
// again.
#pragma once

#include "graph/graph.h"
#include "source/survey.h"

typedef struct LayoutProbes LayoutProbes;

// NULL if no two sources of the project differ so, unless the caller `has_cause`.
LayoutProbes *layout_probes_open(Arena *arena, Survey *survey, bool has_cause);

typedef struct {
    const char *key;   // the same for pairs that differ in the same way; NULL if there is no cause
    bool is_pervasive; // it may change any type, and not just those of one header
} ProbeCause;

ProbeCause layout_probe_cause(LayoutProbes *probes, const Unit *a, const Unit *b);
