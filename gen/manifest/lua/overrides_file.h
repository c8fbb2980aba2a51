// .cleave.lua: the part of the manifest language that applies to another tool's build.
#pragma once

#include "model/overrides.h"

// Runs the file in `source_dir`, if there is one, and adds what it says.
bool overrides_file_read(Arena *arena, const char *source_dir, Strings finding_codes,
                         Overrides *overrides, Diags *diags);
