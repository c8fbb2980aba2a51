// Finding a group of inseparable members that rules out every plan, and what would break it up.
#pragma once

#include "plan/problem.h"

// If there is one, fills in the outcome and the reasons of `plan`, and returns true.
bool refusal_find(Arena *arena, const PlanRequest *request, const Linkage *linkage,
                  Capacity capacity, Plan *plan);

// Which of the references that hold the group together to remove. That takes a search of its own,
// so it is left until the refusal is known to stand.
MemberUses refusal_breakers(Arena *arena, const Linkage *linkage, const OversizedGroup *oversized);
