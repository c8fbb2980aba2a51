// Putting parts in dependency order, and finding the cycles that prevent it.
#pragma once

#include "manifest/spec.h"

// Gives each target the project's `deps` and each part its `needs`, then lists the parts with
// dependencies first. A merged library's parts stand together.
bool order_parts(Arena *arena, Spec *spec, Parts *order, Diags *diags);
