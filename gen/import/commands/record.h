// Recording a build's commands as a compilation database.
#pragma once

#include "base/diag.h"

// Runs the build, and updates the database at `path` with what it compiled, archived and linked.
// False if that could not be done; the build's own failure shows only in `*status`.
bool record_build(Arena *arena, Strings command, const char *path, int *status, Diags *diags);
