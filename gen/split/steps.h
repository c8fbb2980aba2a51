// Running the compilers and linkers of a split, several at once.
#pragma once

#include "base/diag.h"
#include "base/status.h"

typedef struct Step Step;

struct Step {
    Strings command; // may be empty
    // Writes the files that the command reads; may be NULL. It runs on any thread.
    bool (*prepare)(const Step *step, Diags *diags);
    const void *context;
    size_t index;

    int status;
    const char *output;
};

typedef VEC(Step) Steps;

// Passes on what the programs print, each message once. STATUS_FAILED if one of them fails.
Status steps_run(Arena *arena, Steps steps, unsigned threads, Diags *diags);
