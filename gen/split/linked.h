// What `cleave split` has made of the libraries of a build that another tool runs. Only the files
// tell: the build's own description has one library, and may hide the split in a wrapper.
#pragma once

#include "graph/graph.h"

// Marks each library whose file is an umbrella as split at its link.
void linked_mark_splits(Arena *arena, Model *model);

// Divides those libraries' images among the parts that are there, for division_by_file. `graph` is
// of `model`.
void linked_divide_images(Arena *arena, Model *model, const Graph *graph);
