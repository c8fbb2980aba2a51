// A CMake build folder: its cache, and what CMake detected.
#pragma once

#include "base/map.h"
#include "model/model.h"

typedef struct {
    const char *folder;     // absolute, with links resolved
    const char *home;       // the same, as CMake spells it
    const char *source_dir; // of the top CMakeLists.txt
    Map cache;              // the variables of CMakeCache.txt
    bool uses_ninja;        // or else Make
    bool has_configurations;
    Map tools;         // a compiler or linker -> its family: gcc, clang or clang-cl
    Platform platform; // all but the compiler
} BuildTree;

bool tree_open(Arena *arena, const char *folder, BuildTree *tree, Diags *diags);

// A cache variable, or "" if it is not set.
const char *tree_variable(const BuildTree *tree, const char *name);

// Has CMake touch one of the build's inputs if a CONFIGURE_DEPENDS glob now matches other files.
// False if it could not.
bool tree_verify_globs(Arena *arena, const BuildTree *tree);

// Has CMake generate the build again, with the settings that it has.
bool tree_reconfigure(Arena *arena, const BuildTree *tree, Diags *diags);

typedef struct {
    Strings tool; // with any flag that chooses its target, and no launcher; empty if there is none
    Strings arguments;
    const char *family;
} ToolCall;

// The command of a shell script that compiles or links.
ToolCall tree_find_call(Arena *arena, const BuildTree *tree, const char *script);
