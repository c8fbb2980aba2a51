// What there is to split: bare files, a link, or a library of a project. Each sets the members, and
// the limits that hold unless the user gives others.
#pragma once

#include "plan/plan.h"

bool request_from_files(Arena *arena, Strings paths, PlanRequest *request, Diags *diags);

// The units of a link that runs in `folder`.
bool request_from_link(Arena *arena, const char *folder, Units units, PlanRequest *request,
                       Diags *diags);

// The images that must be compiled before request_from_target can read them.
Images request_needs(const Model *model, const Target *target);
bool request_from_target(Arena *arena, const Model *model, const Target *target,
                         PlanRequest *request, Diags *diags);

// The members that a glob takes, by their names, their paths as patterns see them, or the names of
// their archives.
Numbers request_select(Arena *arena, const PlanRequest *request, const char *glob);
