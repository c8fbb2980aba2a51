// The order in which lld lays out a link's units, and so runs their initialisers. For these formats
// it is not the order in which their names are resolved.
#pragma once

#include "graph/graph.h"

Units lld_order_coff(Arena *arena, const Graph *graph, const Node *node);
Units lld_order_macho(Arena *arena, const Graph *graph, const Node *node);
