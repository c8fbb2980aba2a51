// A project's exports, from its objects: nothing need link, and a hidden symbol is in plain sight.
#pragma once

#include "abi/abi.h"
#include "graph/graph.h"

// The images that make promises: shared libraries and modules.
Images abi_images(Arena *arena, const Model *model);

// Exports are filed under their library, not their part, so splitting it changes nothing.
// Given an `old` one, it includes the outside libraries that may now have some of those exports.
Abi abi_from_graph(Arena *arena, const Graph *graph, const Abi *old);
