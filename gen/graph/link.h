// What the linker would do with each image's units, short of laying out a file.
#pragma once

#include "graph/graph.h"

// Takes nodes that have their own units and their links, and fills in the rest.
bool link_simulate(Arena *arena, Graph *graph, Diags *diags);
