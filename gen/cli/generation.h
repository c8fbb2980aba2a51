// From manifest to build files, as one step that either happens or leaves the last one usable.
#pragma once

#include "cli/build_folder.h"
#include "manifest/spec.h"

// NULL after reporting what was wrong.
Spec *generation_run(Arena *arena, BuildFolder *folder, Diags *diags);

// The stored model, or NULL if anything that it came from has changed.
Model *generation_if_current(Arena *arena, const BuildFolder *folder);

// Each option's value, and each image with its number of sources.
void generation_summarize(Buffer *out, const Spec *spec);
