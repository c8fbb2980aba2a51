// What only CMakeLists.txt and the install scripts say.
#pragma once

#include "import/cmake/generated.h"

// Where the target is declared. It has no line if no call there can be seen to make it.
// `scripts` keeps the files that have been read.
Place lists_find_target(Arena *arena, const BuildTree *tree, const CmakeTarget *target,
                        Map *scripts);

// The files and folders that the project installs.
Strings lists_installed(Arena *arena, const BuildTree *tree);
