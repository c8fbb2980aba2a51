// Keeping a command's output off the project's own files.
#pragma once

#include "cli/build_folder.h"
#include "model/model.h"

// Whether an output flag may replace what is at `path`. It may not if that is something which the
// project reads, a source, a build script, an object or a library. `model` may be NULL.
bool guard_output(Arena *arena, const Model *model, const char *path, Diags *diags);

// Reports why the file must stay. Always returns false.
bool guard_refuse(const char *path, const char *reason, Diags *diags);

// In `cleave plan x > plan.lua` the shell empties plan.lua before cleave can read it. If that has
// happened to a file which declares parts, this puts it back and reports an error.
bool guard_redirection(Arena *arena, const BuildFolder *folder, Diags *diags);
