// A CMake build folder, and the settings that it keeps outside the File API.
#pragma once

#include "base/map.h"
#include "model/model.h"

typedef struct {
    const char *folder; // absolute, with links resolved
    Map cache;          // the variables of CMakeCache.txt
    bool uses_ninja;    // or else Make
} BuildTree;

bool tree_open(Arena *arena, const char *folder, BuildTree *tree, Diags *diags);

// A cache variable, or "" if it is not set.
const char *tree_variable(const BuildTree *tree, const char *name);

// Has CMake generate the build again, with the settings that it has.
bool tree_reconfigure(Arena *arena, const BuildTree *tree, Diags *diags);

typedef struct {
    Strings command;     // without any launcher; empty if the project does not use the language
    Strings host_linker; // what links for a compiler that does not, with its flags; or empty
    const char *family;  // gcc, clang or clang-cl
} Compiler;

// What CMake detected is filed under its own `version`. `language` is CMake's name: C, CXX.
Compiler tree_compiler(Arena *arena, const BuildTree *tree, const char *version,
                       const char *language);

// All but the compiler.
Platform tree_platform(Arena *arena, const BuildTree *tree, const char *version);
