// What the search is asked for, and what it returns.
#pragma once

#include "plan/hypergraph.h"

// The most that one part may hold; never 0.
typedef struct {
    uint64_t size, exports;
} Capacity;

typedef struct {
    uint32_t part_count, label_count;
    bool has_homes;                 // some labels are parts that exist today
    Capacity capacity;              // of a part that takes no label
    const Capacity *label_capacity; // by label
    const bool *is_lazy;            // by label: its part takes only what is pinned; NULL if none is
} Goal;

typedef struct {
    uint32_t *part_of; // by node
    double excess;     // how far it is from meeting the goal; 0 if it does
    int64_t cost;
} Split;

static inline bool split_is_better(const Split *a, const Split *b)
{
    return a->excess != b->excess ? a->excess < b->excess : a->cost < b->cost;
}

// The most that any part may hold.
Capacity goal_roomiest(const Goal *goal);

// The label that each part takes, or NONE: that of its pinned node, or else the one whose nodes it
// keeps the most of. No two take the same.
uint32_t *split_labels(Arena *arena, const Hypergraph *graph, const Goal *goal,
                       const uint32_t *part_of);
