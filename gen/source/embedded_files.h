// The files that assembly reads with `.include` and `.incbin`, which no compiler reports. GNU as
// can list them, but not under ccache or distcc, and Clang's assembler cannot at all.
#pragma once

#include "model/model.h"

// Whether the file has either directive, or uses a macro that is named after one.
bool embedded_files_are_mentioned(const char *path);

// Their absolute paths. If a name is an assembler macro's parameter, there may be too many.
Strings embedded_files_find(Arena *arena, const Compile *compile, const char *source);
