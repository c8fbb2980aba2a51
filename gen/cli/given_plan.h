// `cleave split --plan`: putting the members of a link where a plan's file says.
#pragma once

#include "plan/plan.h"

// The plan's patterns see the members' own paths or, if `cmake_build` is not NULL, their sources.
// `stands_alone` tells whether the file's text is all that the plan depends on.
bool given_plan_follow(Arena *arena, const char *file, const char *cmake_build,
                       PlanRequest *request, bool *stands_alone, Diags *diags);
