// What the linker would do with one image's units, short of laying out a file.
#pragma once

#include "graph/graph.h"

typedef struct Linker Linker;

// For a graph that has all its nodes.
Linker *linker_open(Arena *arena, Graph *graph);

// Takes a node that has its own units and its links, pulls in the archive members that it needs,
// and lists its definitions and imports. The libraries on its line must have been through this.
void linker_link(Linker *linker, Node *node);

// Whether a library's definition can satisfy the import.
bool link_serves(const Definition *definition, const Import *import);
