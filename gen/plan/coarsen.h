// Gathering closely tied nodes into clusters, so that the search can move a whole subsystem in one
// step. No cluster closes a cycle.
#pragma once

#include "plan/hypergraph.h"
#include "plan/random.h"

typedef struct {
    uint64_t size, exports;         // the most that a cluster may hold
    const uint32_t *first, *second; // splits whose parts no cluster may span; either may be NULL
    bool absorb_paths;              // a join may take in the clusters on the paths between the two
} ClusterRules;

// Fills `cluster_of`, and returns how many clusters there are.
uint32_t coarsen(const Hypergraph *graph, ClusterRules rules, Random *random, uint32_t *cluster_of);
