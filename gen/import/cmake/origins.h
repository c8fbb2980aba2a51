// The sources of a CMake build's objects, found during that build. To spare reading all its files
// at each link, this goes by the objects' names, and by the folders that cleave_split has listed.
#pragma once

#include "base/diag.h"
#include "base/map.h"

// Where the CMake package keeps its files, below the build folder.
#define CMAKE_PACKAGE_STATE "CMakeFiles/Cleave"

typedef struct {
    const char *build_dir, *source_dir; // as CMake spells them
    Map folders;                        // by a build folder's real path
} SourceOrigins;

bool origins_open(Arena *arena, const char *build_dir, SourceOrigins *origins, Diags *diags);

// `object` is absolute, and so is the result. A unity file's first source stands for it. Returns
// `object` itself if CMake did not compile it, or has shortened its name.
const char *origins_find(Arena *arena, const SourceOrigins *origins, const char *object);

// The sources that a unity file includes; none for any other file.
Strings origins_of_unity(Arena *arena, const char *source);
