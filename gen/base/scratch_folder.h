// A folder for files that nobody needs afterwards.
#pragma once

#include "base/diag.h"

// Makes one in `parent`, or if that is NULL where the system keeps temporary files. It is removed,
// with all in it, when `arena` is freed. NULL on failure; `diags` may be NULL.
const char *scratch_folder_make(Arena *arena, const char *parent, Diags *diags);

// The same at a fixed path, so that a rerun clears what a killed run left.
bool scratch_folder_claim(Arena *arena, const char *path, Diags *diags);
