// The calls in a file of CMake's language. Nothing is evaluated.
#pragma once

#include "base/text.h"

typedef struct {
    const char *name;  // in lower case
    Strings arguments; // without their quotes
    unsigned line;
} ScriptCall;

typedef VEC(ScriptCall) Script;

// A file that cannot be read has no calls.
Script script_read(Arena *arena, const char *path);

// The values in the last `set(VARIABLE value...)`.
Strings script_values(Script script, const char *variable);
