// The order in which ld64.lld lays out a link's units, and so runs their initialisers. It is not
// the order in which their names are resolved.
#pragma once

#include "graph/graph.h"

Units lld_order_macho(Arena *arena, const Graph *graph, const Node *node);
