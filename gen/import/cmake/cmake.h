// A build that CMake made, as a Model. It is described by CMake's File API and judged by the
// objects already there. Nothing is compiled, and all that is written there is the query and, by
// CMake itself, the reply.
#pragma once

#include "model/model.h"

// What the user says in place of a guess.
typedef struct {
    Strings apis;    // TARGET=MACRO
    Strings headers; // TARGET=GLOB, relative to the source folder
} CmakeOverrides;

Model *cmake_load(Arena *arena, const char *build_dir, CmakeOverrides overrides, Diags *diags);
