// A build that CMake made. It is described by the files that CMake generated, and judged by the
// objects already there.
#pragma once

#include "import/build.h"
#include "model/repair.h"

// Reads the build in the folder `build->name`.
bool cmake_read(Build *build);

// For a build in `build->build_dir` that is read by its commands: finds just its source folder and
// what it installs.
bool cmake_survey(Build *build);

// A repair, as it is written in CMakeLists.txt.
const char *cmake_word_repair(Arena *arena, Repair repair);
