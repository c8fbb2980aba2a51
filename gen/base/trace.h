// Watching the programs that a program starts, at any depth, as a debugger would.
#pragma once

#include "base/diag.h"

// A program that is about to run its first instruction. All of it lasts only for the call.
typedef struct {
    int process;
    Strings command;
    const char *program; // its file
    const char *folder;
} Execution;

// Returns whether to go on watching that process, and those that it starts.
typedef bool TraceCall(void *context, const Execution *execution);

// Runs the command to its end. `*status` is as for process_run. False if it could not be started.
bool trace_run(Strings command, TraceCall *on_start, void *context, int *status, Diags *diags);

// The file that `name` stands for on that process's PATH; else `name` itself.
const char *trace_find_program(Arena *arena, const Execution *execution, const char *name);
