// Running the compilers and linkers of a split, several at once.
#pragma once

#include "base/parallel.h"
#include "base/status.h"

// A command, or a function, or one and then the other, even if the first fails. The function may be
// called on any thread.
typedef struct {
    Strings command;
    void (*then)(const void *context, Worker worker);
    const void *context;
    uint64_t weight; // a guess at how long it takes, if the steps differ: the heaviest start first

    int status;
    const char *output;
} Step;

typedef VEC(Step) Steps;

// STATUS_FAILED if one of them fails.
Status steps_run(Arena *arena, Steps steps, unsigned threads, Diags *diags);

// Passes on what the programs said, each message once.
void steps_print(Arena *arena, Steps steps);
