// A library with an automatic boundary is one image, and its link divides it among files. This
// works out which file each unit goes to, as the splitter will.
#pragma once

#include "graph/bonds.h"

// A bond whose two ends the manifest has put in different parts.
typedef struct {
    Bond bond;
    const Part *user, *definer;
} Separation;

typedef VEC(Separation) Separations;

// The node's image must be divided.
Separations division_separations(Arena *arena, const Graph *graph, const Node *node);

// The graph with a node for each file in place of each divided image, and an import for each symbol
// that crosses between those. It is for measuring: names still lead to the nodes of `graph`.
const Graph *division_by_file(Arena *arena, const Graph *graph);
