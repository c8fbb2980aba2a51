// Who can include which generated header.
#pragma once

#include "manifest/spec.h"

// Gives a view to each target that lists a generated header, and one to the project for the rest.
// Reports two files of one name in one view.
void views_plan(Arena *arena, Spec *spec, Diags *diags);

// The views of all that the part depends on, at any depth.
Strings views_below(Arena *arena, const Spec *spec, const Part *part);

// The file in a view that must be compiled in place of the source, or NULL.
const char *views_detour(Arena *arena, const Spec *spec, const Source *source);
