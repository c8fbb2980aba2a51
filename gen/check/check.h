// Every check on a project, in one call.
#pragma once

#include "check/finding.h"

// How the graph must be loaded: `graph_load(arena, model, model->images, GRAPH_FOR_CHECKS, diags)`.
#define GRAPH_FOR_CHECKS \
    ((GraphOptions){.outside = true, .is_thorough = true, .skip_unbuilt = true})

// What a check needs beyond the symbol tables, which every graph has.
typedef enum {
    INPUT_SYMBOLS = 0,
    INPUT_CODE = 1 << 0,         // what sections and relocations show
    INPUT_LINKS = 1 << 1,        // real link lines, and the outside libraries on them
    INPUT_DECLARATIONS = 1 << 2, // the sources, through libclang; these also place each finding
    INPUT_UNUSED = 1 << 3,       // the user's wish to hear of what is unused
    INPUT_BUILD = INPUT_CODE | INPUT_LINKS,
} CheckInput;

typedef struct {
    unsigned inputs; // the CheckInput bits on offer: a check that needs another does not run
    unsigned jobs;   // 0 for one per core
} CheckOptions;

// Adds the findings, settled and without those that the manifest suppresses, and says what was
// skipped. False only for trouble, which is in `diags`.
bool check_run(const Graph *graph, CheckOptions options, Findings *findings, Diags *diags);
