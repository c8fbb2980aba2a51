// Inputs that a linker may refuse: code for another machine, and archives with no index.
//
// No two linkers agree on these. GNU ld passes over a foreign archive that -l finds, lld minds only
// the members that it takes, and mold minds them all. So the files only give cause for a trial
// link.
#pragma once

#include "graph/graph.h"

Misfits misfits_find(Arena *arena, const Node *node);

// Keeps in `node->refused` those that a trial link objected to. `output` is all that the linker
// said, and `words` the same as a set.
void misfits_judge(Arena *arena, Node *node, Misfits misfits, bool has_linked, const char *output,
                   const Map *words);
