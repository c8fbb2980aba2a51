// Putting a split back into the user's terms: named parts, their dependencies and exact counts.
#pragma once

#include "plan/problem.h"

void proposal_describe(Arena *arena, const PlanRequest *request, const Linkage *linkage,
                       const Problem *problem, const Split *split, Plan *plan);
