// Choosing few arcs whose removal breaks a cycle into pieces that are light enough.
#pragma once

#include "base/lists.h"

typedef struct {
    uint32_t from, to;
    uint32_t weight;
    bool both_ways;
} Arc;

typedef struct {
    uint32_t node_count;
    const uint64_t *loads; // by node; none is over `capacity`
    uint64_t capacity;
    VEC(Arc) arcs;
} CyclicGraph;

// For each arc, whether to remove it. No cycle of the others is over the capacity.
bool *untangle(Arena *arena, const CyclicGraph *graph);
