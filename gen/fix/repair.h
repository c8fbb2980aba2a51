// Turns findings about export macros into edits.
#pragma once

#include "check/finding.h"
#include "fix/patch.h"

typedef enum {
    OUTCOME_EDITED,
    OUTCOME_AWAITS_BUILD, // the sources are right, and the objects are older
    OUTCOME_LEFT,         // for a person
} Outcome;

typedef struct {
    Finding *finding;
    Outcome outcome;
    const char *reason; // why it is left; NULL if no macro could help
} RepairResult;

// An edit, in words: "gpu/internal.h:3: add GPU_HOST_API to round_to_block".
typedef struct {
    Place place;
    const char *action;
} Change;

typedef struct {
    Patch patch;
    VEC(Change) changes;
    VEC(RepairResult) repairs; // one per finding
} Repairs;

// Writes nothing. False if there is something to repair and libclang is absent.
bool repairs_plan(Arena *arena, const Graph *graph, const Findings *findings, unsigned jobs,
                  Repairs *repairs, Diags *diags);
