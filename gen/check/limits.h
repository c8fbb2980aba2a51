// How near an image is to what its format can hold. Checks and reports share this arithmetic.
#pragma once

#include "graph/graph.h"

typedef struct {
    uint64_t size;                  // the allocated sections of all its units
    uint64_t span, span_limit;      // the part of that which short relocations must reach
    uint64_t exports, export_limit; // a limit of 0 is none
} Headroom;

Headroom limits_measure(const Graph *graph, const Node *node);

// The largest span, and the most exports, that draw no finding. 0 is no limit.
Budget limits_of_platform(const Platform *platform);
