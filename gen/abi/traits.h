// What programs rely on besides a library's names and sizes: how it uses their copies of its data,
// and that it asks them for no more than it did.
#pragma once

#include "abi/abi.h"
#include "graph/reach.h"

// A script that hides all that the node's dynamic lists do not name. NULL if it has none, or if one
// cannot be read.
const VersionScript *traits_dynamic_list(Arena *arena, const Node *node);

// Sets the access to exported data.
void traits_of_definition(Export *export, const Definition *definition,
                          const VersionScript *dynamic_list);

void traits_add_demands(Arena *arena, Abi *abi, const Graph *graph, const Reach *reach,
                        const Node *node);

// An ELF file, and where its exports are among an Abi's.
typedef struct {
    Object file;
    const char *name;
    size_t first_export, end_export;
} LinkedLibrary;

typedef VEC(LinkedLibrary) LinkedLibraries;

// Both traits, for linked files. The exports must not have been sorted yet.
void traits_add_linked(Arena *arena, Abi *abi, LinkedLibraries libraries, bool is_new);
