// Finding LLVM's programs, which distributions often install only under a version number.
#pragma once

#include "base/text.h"

// The path of the newest `name-N` on the PATH, else of `name`; or NULL.
const char *llvm_tool_find(Arena *arena, const char *name);
