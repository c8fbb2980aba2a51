// A build that CMake made, as a Model. It is described by CMake's File API and judged by the
// objects already there. Nothing is compiled, and all that is written there is the query and, by
// CMake itself, the reply.
#pragma once

#include "import/overrides.h"
#include "model/repair.h"

Model *cmake_load(Arena *arena, const char *build_dir, ImportOverrides overrides, Diags *diags);

// A repair, as it is written in CMakeLists.txt.
const char *cmake_word_repair(Arena *arena, Repair repair);
