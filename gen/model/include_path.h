// Where a compiler looks for headers, apart from its own folders.
#pragma once

#include "model/model.h"

// Each is absolute, or starts from the compile's folder.
typedef struct {
    Strings before_system; // in the order that they are searched
    Strings after_system;
} IncludePath;

IncludePath include_path_of(Arena *arena, const Compile *compile);
