// The imports of a graph, sorted by what may be wrong with them. One may be in two lists.
#pragma once

#include "graph/reach.h"

typedef VEC(const Import *) Imports;

typedef struct {
    Imports hidden;       // its provider does not export it, or its user declares it hidden
    Imports data;         // exported data, where that must be declared as imported
    Imports device_calls; // from GPU code to another image
    Imports unlinked;     // its provider is not on the link line
    Imports inferred;     // its node has no link line, and would have to link the provider
    Imports unresolved;   // it has no provider
    size_t *unjudged;     // by Node.index: how many may be provided by what was not read
    Map private_kernels;  // by name, the Unit that keeps an unresolved kernel to itself
} SortedImports;

SortedImports imports_sort(Arena *arena, const Graph *graph, const Reach *reach);

// A program that loads `library`, and in whose process nothing that was read exports the name; or
// NULL.
const Node *imports_failing_program(const Graph *graph, const Reach *reach, const Node *library,
                                    const Name *name);

// Why the program's process may hold more than was read, or NULL.
const char *imports_unread_in(const Graph *graph, const Reach *reach, const Node *program);
