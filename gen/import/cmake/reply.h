// Finding the File API's reply, and asking CMake for one when there is none or it is out of date.
#pragma once

#include "import/cmake/tree.h"

typedef struct {
    const char *folder; // that holds its files
    const char *cmake_version;
    bool multi_config;
    const char *codemodel; // a file
    Map triples;           // language -> the target that a cross-compiling Clang is given
} Reply;

bool reply_obtain(Arena *arena, const BuildTree *tree, Reply *reply, Diags *diags);
