// Every check on a project, in one call.
#pragma once

#include "check/finding.h"

// How the graph must be loaded: `graph_load(arena, model, model->images, GRAPH_FOR_CHECKS, diags)`.
#define GRAPH_FOR_CHECKS ((GraphOptions){.outside = true, .skip_unbuilt = true})

typedef struct {
    bool headers;  // also parse headers: their checks, and each finding's declaration
    bool unused;   // also note unused exports and dependencies
    unsigned jobs; // 0 for one per core
} CheckOptions;

// Adds the findings, settled and without those that the manifest suppresses, and says what was
// skipped. False only for trouble, which is in `diags`.
bool check_run(const Graph *graph, CheckOptions options, Findings *findings, Diags *diags);
