// Problems with input, usage or the system, gathered so that one run reports them all. A function
// that takes Diags and returns false or NULL has added an error. Faults in the user's libraries
// are not diagnostics: they are findings.
#pragma once

#include <stdio.h>

#include "base/text.h"

typedef struct {
    const char *file; // NULL if the problem has no file
    unsigned line;    // 0 if it concerns the whole file
} Place;

#define NOWHERE ((Place){0})
#define IN_FILE(path) ((Place){.file = (path)})

typedef struct {
    bool is_error; // or else a warning
    Place place;
    const char *message;
    Strings notes;
    const char *help;
} Diag;

typedef struct {
    Arena *arena;
    VEC(Diag) list;
    size_t errors, warnings; // how many there have been, printed or not
} Diags;

// Always returns false, for `return diag_error(...)`. If `diags` is NULL, nothing is reported.
bool diag_error(Diags *diags, Place place, const char *format, ...) PRINTF_LIKE(3);
void diag_warning(Diags *diags, Place place, const char *format, ...) PRINTF_LIKE(3);

// "PATH: error: cannot ACTION: <errno's text>". Always returns false.
bool diag_errno(Diags *diags, const char *path, const char *action);

// These add to the latest diagnostic.
void diag_note(Diags *diags, const char *format, ...) PRINTF_LIKE(2);
void diag_help(Diags *diags, const char *format, ...) PRINTF_LIKE(2);

// Offers the nearest of `valid` as help, if one is near `typed`. Returns whether it did.
bool diag_suggest(Diags *diags, const char *typed, Strings valid);

// Copies all that `more` holds, so that its arena may go.
void diags_append(Diags *diags, const Diags *more);

// Prints the diagnostics gathered so far, and forgets them.
void diags_flush(Diags *diags, FILE *stream);
