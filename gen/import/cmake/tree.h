// A CMake build folder: its cache, what CMake detected, and the index of its File API reply.
#pragma once

#include "base/map.h"
#include "model/model.h"

typedef struct {
    const char *folder; // absolute, with links resolved
    Map cache;          // the variables of CMakeCache.txt
    bool uses_ninja;    // or else Make

    // From the reply.
    const char *cmake_version;
    const char *codemodel; // a file; the reply's others are beside it
    bool multi_config;
    Strings inputs; // the files that CMake read; empty if the reply does not say
    Map triples;    // language -> the target that a cross-compiling Clang is given
} BuildTree;

bool tree_open(Arena *arena, const char *folder, BuildTree *tree, Diags *diags);

// Asks CMake for a reply if there is none, or it is out of date.
bool reply_obtain(Arena *arena, BuildTree *tree, Diags *diags);

// A cache variable, or "" if it is not set.
const char *tree_variable(const BuildTree *tree, const char *name);

// Has CMake generate the build again, with the settings that it has.
bool tree_reconfigure(Arena *arena, const BuildTree *tree, Diags *diags);

typedef struct {
    Strings
        command; // with its target, and no launcher; empty if the project does not use the language
    Strings host_linker; // what links for a compiler that does not, with its flags; or empty
    const char *family;  // gcc, clang or clang-cl
} Compiler;

// `language` is CMake's name: C, CXX.
Compiler tree_compiler(Arena *arena, const BuildTree *tree, const char *language);

// All but the compiler.
Platform tree_platform(Arena *arena, const BuildTree *tree);
