// Improving a split one node at a time, by simulated annealing.
#pragma once

#include "plan/random.h"
#include "plan/split.h"

typedef struct {
    double temperature; // the first, as a share of the average cost for each node
    uint32_t sweeps;    // moves to try, for each node
    bool strict;        // never overfill a part, even for a while
} Schedule;

// Replaces `split` with the best one met on the way, which is never worse. Reads only `part_of`.
void anneal(const Hypergraph *graph, const Goal *goal, Schedule schedule, Random *random,
            Split *split);

// Just fills in the score.
static inline void anneal_score(const Hypergraph *graph, const Goal *goal, Split *split)
{
    anneal(graph, goal, (Schedule){0}, NULL, split);
}
