// Leading each import to the definition that satisfies it, or that was meant to.
#pragma once

#include "graph/graph.h"

// For a graph whose nodes are all linked. Also says which imports may stay undefined.
void providers_find(Graph *graph);
