// Naming the new parts of a plan after what they hold.
#pragma once

#include "plan/plan.h"

// Names each part that has no name, avoiding `labels` and the request's own taken names.
void part_names_choose(Arena *arena, const PlanRequest *request, Strings labels, Plan *plan);
