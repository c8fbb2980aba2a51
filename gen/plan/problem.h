// A request put into the terms of the search: one node for each group of inseparable members.
#pragma once

#include "plan/linkage.h"
#include "plan/split.h"

typedef struct {
    Hypergraph graph;
    Goal goal;      // but for the number of parts
    Strings labels; // the names of today's parts, then of those that only pins name
    uint32_t pin_count;
} Problem;

Problem problem_build(Arena *arena, const PlanRequest *request, const Linkage *linkage);

// Limits as the search takes them, with no 0 for "none".
Capacity problem_capacity(Budget limits);
