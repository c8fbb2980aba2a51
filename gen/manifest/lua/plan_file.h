// A plan on its own, outside any manifest: a Lua file that returns a list of parts.
#pragma once

#include "base/diag.h"

typedef struct {
    const char *part; // NULL if none takes the path
    bool is_rest;     // it takes the path only because no other does
} PlanChoice;

typedef struct {
    Strings parts, lazy;
    PlanChoice *choices; // by path
    bool stands_alone;   // it read no other file, no folder and no variable
} PlanFile;

// Runs the file, and finds the part that takes each of `paths`.
bool plan_file_read(Arena *arena, const char *file, Strings paths, PlanFile *plan, Diags *diags);
