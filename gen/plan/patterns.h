// The shortest patterns that a person would write for each part of a plan.
#pragma once

#include "plan/plan.h"

typedef struct {
    Strings match, except;
    // Some path holds a wildcard character, which no glob can take literally. `match` then lists
    // every path of the part, to be compared as text.
    bool is_literal;
} PartPatterns;

// One for each part. What its `match` takes and its `except` leaves is exactly its members.
PartPatterns *patterns_choose(Arena *arena, const PlanRequest *request, const Plan *plan);
