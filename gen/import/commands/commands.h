// Builds that are known by their commands: those that Ninja runs, and those that were recorded.
// Both readers get a compilation database, and share the steps from there.
#pragma once

#include "import/build.h"
#include "model/repair.h"

// Reads the build in the folder `build->name`.
bool commands_read_ninja(Build *build);

// Reads the database in the file `build->name`.
bool commands_read_recorded(Build *build);

// A repair, as it is written in the kind of file that declares the target.
const char *commands_word_repair(Arena *arena, Repair repair);

// For a folder or file that was given to the wrong flag: which flag or command serves it.
const char *commands_advise(Arena *arena, const char *path);
