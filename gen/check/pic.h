// Code that was not compiled for a shared library.
#pragma once

#include "graph/graph.h"

// Why the unit cannot go into the node, or NULL.
const char *pic_obstacle(Arena *arena, const Graph *graph, const Node *node, const Unit *unit);
