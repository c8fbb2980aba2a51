// Starting other programs, without a shell. Safe to call from several threads.
#pragma once

#include "base/diag.h"

typedef enum {
    STREAM_INHERIT,
    STREAM_CAPTURE,
    STREAM_DISCARD,
    STREAM_JOIN, // goes wherever the other of output and errors goes
} Stream;

typedef struct {
    Strings command;
    const char *folder;  // NULL for the current one
    Strings environment; // NAME=value sets a variable, and NAME alone removes it
    const char *input;   // the text of standard input; NULL to inherit it
    Stream output, errors;
    // If cleave is killed, a forked supervisor ends the program, and holds cleave's locks until it
    // has gone. Only while there is one thread, and with no `input`.
    bool is_supervised;
    // After this long it is killed, with all that it started; so too if cleave is. 0 for no limit.
    uint64_t milliseconds;
} Process;

typedef struct {
    int status; // the exit status, or 128 plus the number of the signal that ended it
    const char *output, *errors; // what was captured, or ""
    size_t output_size;
    bool timed_out;
    const char *signal; // the one that ended it, such as "Aborted"; else NULL
} ProcessResult;

// Runs the program to its end. False only if it could not be started; `diags` may be NULL.
bool process_run(Arena *arena, const Process *process, ProcessResult *result, Diags *diags);

// Runs it with no input, and drops its errors. Returns its output, or NULL unless it succeeded.
const char *process_output(Arena *arena, Strings command, const char *folder);

// Milliseconds, by a clock that is never set.
uint64_t process_clock(void);

// The file that running `name` would start, or NULL.
const char *process_find(Arena *arena, const char *name);

// A question put to process_find, and its answer.
typedef struct {
    const char *name, *path;
} Lookup;

typedef VEC(Lookup) Lookups;
