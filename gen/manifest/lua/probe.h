// Running a compiler to test for a feature. The build folder caches the answer.
#pragma once

#include "base/diag.h"

typedef struct {
    Strings command;
    const char *file, *text; // a source to write first, in the folder where it runs; or NULL
    const char *marker; // the answer is the string after this in its probe.out; NULL for its output
} Probe;

typedef struct {
    bool succeeded;
    const char *output;
} Answer;

// A program that is not installed is a failed answer. False if there is no answer to trust: the
// program could not start or was killed, or `cache_dir` cannot be written.
bool probe_ask(Arena *arena, const char *cache_dir, Probe probe, Answer *answer, Diags *diags);
