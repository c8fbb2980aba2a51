// Splits for a run to start from. Each keeps the parts in order, but may overfill or empty one.
#pragma once

#include "plan/random.h"
#include "plan/split.h"

// Fills the parts one after another.
void start_by_packing(const Hypergraph *graph, const Goal *goal, Random *random, uint32_t *part_of);

// Fills them too, but goes back on its choices to find a fit with little to spare. False if it
// gives up, which it does after a fixed number of steps.
bool start_by_backtracking(const Hypergraph *graph, const Goal *goal, Random *random,
                           uint32_t *part_of);

// Follows the parts that the library has today. False if it has none.
bool start_from_labels(const Hypergraph *graph, const Goal *goal, Random *random,
                       uint32_t *part_of);

// The parts of `parent`, in another order that their dependencies allow, so that two independent
// parts can grow a dependency in either direction. If they form cycles, some nodes change part.
void start_by_reordering(const Hypergraph *graph, const Goal *goal, const uint32_t *parent,
                         Random *random, uint32_t *part_of);

// Changes `part_of` to uncut one net, most likely a costly one. Annealing would not:
// of the many moves that a wide net needs, only the last gains anything.
void start_by_uncutting(const Hypergraph *graph, Random *random, uint32_t *part_of);
