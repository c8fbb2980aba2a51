// Looking for the best split into a given number of parts. The result depends on the arguments
// alone: effort is counted in steps, and threads only share out runs that are already decided.
#pragma once

#include "plan/split.h"

typedef struct {
    bool settle;       // stop at the first split that meets the goal
    const Split *hint; // the result of such a search for the same goal; may be NULL
    unsigned threads;  // 0 for one per core
} SearchOptions;

// The graph has at least as many nodes as the goal has parts. The result may miss the goal.
Split search_split(Arena *arena, const Hypergraph *graph, const Goal *goal, SearchOptions options);
