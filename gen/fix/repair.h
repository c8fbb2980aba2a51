// Turns findings about export macros into edits.
#pragma once

#include "base/status.h"
#include "check/finding.h"
#include "fix/patch.h"

typedef enum {
    OUTCOME_EDITED,
    OUTCOME_AWAITS_BUILD, // the sources are right, and the objects are older
    OUTCOME_LEFT,         // for a person
} Outcome;

typedef struct {
    PatchedFile *patched;
    Edit edit;
    const char *action;   // NULL if it only completes another
    const char *unlisted; // a header that is not public, and that the edit includes in one that is
} Proposal;

typedef VEC(Proposal) Proposals;

typedef struct {
    Finding *finding;
    Outcome outcome;
    const char *reason; // why it is left; NULL if no macro could help
    bool is_marked;     // it is left although the macro is there
    Proposals proposals;
} RepairResult;

// An edit, in words: "gpu/internal.h:3: add GPU_HOST_API to round_to_block".
typedef struct {
    Place place;
    const char *action;
    const char *unlisted; // as in Proposal
} EditNote;

// Start with `Repairs repairs = {.refused = refused};`
typedef struct {
    Map *refused; // a set: the findings whose repairs did not compile, in this round or an earlier
    const Model *model;
    Patch patch;
    VEC(EditNote) changes;
    VEC(RepairResult) repairs; // one per finding
} Repairs;

// Writes nothing. False if there is something to repair and libclang is absent.
bool repairs_plan(Arena *arena, const Graph *graph, const Findings *findings, unsigned jobs,
                  Repairs *repairs, Diags *diags);

// Adds the proposals to the patch and the changes.
void repairs_add(Repairs *repairs, Proposals proposals);

const char *repairs_key(Arena *arena, const Finding *finding);

// apply.c

// Says whether the project compiles as it now stands.
typedef struct {
    Status (*run)(void *context);
    void *context;
} Verifier;

// Writes the patch. If it does not compile, finds the repairs that do, keeps those, and adds the
// others to `refused`. With no `verifier.run`, everything is kept.
bool repairs_apply(Repairs *repairs, Verifier verifier, Diags *diags);

// A Verifier for a build that is not cleave's to run: its compiler checks the syntax of one source
// for each edited file. The context is the Repairs.
Status repairs_check_syntax(void *context);

// Lists the changes, and warns where a public header now includes one that is not installed.
void repairs_describe(Repairs *repairs, Buffer *out, Diags *diags);
