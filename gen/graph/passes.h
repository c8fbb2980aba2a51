// The passes of graph_load, in the order that they run. Each has a file to itself.
#pragma once

#include "graph/graph.h"

// Adds nodes for the libraries from outside the project, to the graph and to the links of each
// image that was read. What cannot be found or read goes in that image's `unknown`; only a damaged
// file of the user's own is an error.
bool outside_load(Arena *arena, Graph *graph, Diags *diags);

// What an image's link line defines, needs and exports, as if it were one more object. Also reads
// its version scripts. NULL after an error.
Unit *line_unit_read(Arena *arena, const Model *model, Node *node, Diags *diags);

// Does what the linker would with each image's units, short of laying out a file: pulls in the
// archive members that it needs, lists its definitions and imports, and decides what it exports.
bool link_nodes(Arena *arena, Graph *graph, Diags *diags);

// Whether a library's definition can satisfy the import.
bool link_serves(const Definition *definition, const Import *import);

// Leads each import to the definition that satisfies it, or that was meant to. Also says which
// imports may stay undefined.
void providers_find(Graph *graph);

// If the node's link seems to fail in a way that symbol tables cannot settle, runs the linker, and
// corrects its imports by the answer. Changes nothing if that is unclear.
void trial_link(Arena *arena, const Graph *graph, Node *node);
