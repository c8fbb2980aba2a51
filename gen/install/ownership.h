// Whose a file in the prefix is. Each project's CMake package lists what it installed.
#pragma once

#include "install/contents.h"

// The lines of that list, for the end of the package's file.
const char *ownership_list(const Contents *contents);

// A project with no library has no package, so its list is a file by itself in that folder.
void ownership_add_list(Contents *contents);

// Whether all of `replaced`, paths below `root`, may go: none is an input of this project, or was
// installed by another.
bool ownership_check(const Contents *contents, const Model *model, const char *root,
                     Strings replaced);
