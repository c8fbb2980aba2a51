// A plan, with the others that its reader should know of.
#pragma once

#include "plan/plan.h"

typedef struct {
    Plan plan;
    const Plan *marked;    // the refusal that made the boundary automatic; else NULL
    const Plan *automatic; // if a marked boundary is refused, what an automatic one gives
    const Plan *by_folder; // if balance drives the cut, and as many whole folders would cut less
} Alternatives;

// Changes the request's boundary if it turns automatic.
Alternatives alternatives_find(Arena *arena, PlanRequest *request);
