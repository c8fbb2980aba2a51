// Nodes for the libraries that come from outside the project.
#pragma once

#include "graph/graph.h"

// Adds them to the graph and to the links of each image that was read. What cannot be found or
// read goes in that image's `unknown`; only a damaged file of the user's own is an error.
bool outside_load(Arena *arena, Graph *graph, Diags *diags);
