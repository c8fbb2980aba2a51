// Finding a group of inseparable members that rules out every plan, and what would break it up.
#pragma once

#include "plan/problem.h"

// If there is one, fills in the outcome and the reasons of `plan`, and returns true.
bool refusal_find(Arena *arena, const PlanRequest *request, const Linkage *linkage,
                  Capacity capacity, Plan *plan);
