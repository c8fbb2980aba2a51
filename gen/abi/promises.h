// Which weak exports are promises. Most are copies of inline code, and a program has its own.
#pragma once

#include "graph/graph.h"

// The names of the node's weak definitions that a program may have no copy of, as a set.
Map promises_find(Arena *arena, const Graph *graph, const Node *node);
