// What there is to split: bare files, a link, or a library of a project. Each sets the members, and
// the limits that hold unless the user gives others.
#pragma once

#include "plan/plan.h"

bool request_from_files(Arena *arena, Strings paths, PlanRequest *request, Diags *diags);

// The units of the graph's only link, which runs in its build folder.
bool request_from_link(Arena *arena, const Graph *graph, Units units, PlanRequest *request,
                       Diags *diags);

// The images that must be compiled before request_from_target can read them.
Images request_needs(Arena *arena, const Model *model, const Target *target, BoundaryKind boundary);

// The request has its boundary already.
bool request_from_target(Arena *arena, const Model *model, const Target *target,
                         PlanRequest *request, Diags *diags);

// Each member's path, as patterns see it.
Strings request_paths(Arena *arena, const PlanRequest *request);

// Makes these the parts that the library has today, but for any that is empty. `homes` has each
// member's, or NULL.
void request_set_homes(Arena *arena, PlanRequest *request, Strings parts, const char **homes);

// The members that a glob takes, by their names, their paths as patterns see them, or the names of
// their archives.
Numbers request_select(Arena *arena, const PlanRequest *request, const char *glob);
