// The passes of graph_load, in the order that they run. Each has a file to itself.
#pragma once

#include "graph/graph.h"

// Adds nodes for the libraries from outside the project, to the graph and to the links of each
// image that was read. What cannot be found or read goes in that image's `unknown`; only a damaged
// file of the user's own is an error.
bool outside_load(Arena *arena, Graph *graph, Diags *diags);

// Does what the linker would with each image's units, short of laying out a file: pulls in the
// archive members that it needs, lists its definitions and imports, and decides what it exports.
bool link_nodes(Arena *arena, Graph *graph, Diags *diags);

// Whether a library's definition can satisfy the import.
bool link_serves(const Definition *definition, const Import *import);

// Leads each import to the definition that satisfies it, or that was meant to. Also says which
// imports may stay undefined.
void providers_find(Graph *graph);

// Makes optional each of the node's unsatisfied imports that its link would forgive. It links only
// if there is such an import, and changes nothing if the linker's answer is unclear.
void dead_code_forgive(const Model *model, Node *node);
