// Wording that several findings share.
#pragma once

#include "graph/graph.h"

// The export macro that the definition should carry, or NULL if its image has none.
const char *advice_macro(const Definition *definition);

// "add MACRO to the class", or "to the declaration", and that `cleave fix` would.
const char *advice_add_macro(Arena *arena, const char *macro, const Definition *definition);

// How to export a definition that is not exported.
const char *advice_export(Arena *arena, const Model *model, const Definition *definition);

// Whether repairs are made in a manifest. If not, they are made in CMake's files.
static inline bool advice_has_manifest(const Image *image)
{
    return image->summary != NULL;
}

// Where the manifest declares the node: its part, or its target. NOWHERE outside the project.
Place advice_place(const Node *node);

// "a", "a and b", "a, b and c", or past `most` of them, "a, b and 3 more". Repeats count once.
const char *advice_list(Arena *arena, Strings items, size_t most);
