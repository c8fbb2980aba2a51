// Which images end up in one process. A root is a target that a process may start from: one that
// nothing links, or a split library, whose umbrella loads all its parts. Each node has the set of
// roots that lead to it, so two nodes load together exactly when their sets meet.
#pragma once

#include "graph/graph.h"

// A program has one root out of thousands, so a set that is complete keeps only the words in use.
typedef struct {
    uint64_t *words;
    size_t first, end;
} RootSet;

typedef struct {
    RootSet *declared; // by Node.index: the roots that depend on it
    RootSet *loaded;   // those that still do once the linker has dropped what nothing names
    RootSet tops;      // the roots that are linked images, and that no other target depends on
    RootSet programs;
    Targets roots;
    const bool *registers; // by Node.index: dependents load it for the sake of initialisers
} Reach;

Reach *reach_compute(Arena *arena, const Graph *graph);

// Whether a library on the node's link line is still there once the linker has dropped the unused.
bool reach_stays_loaded(const Reach *reach, const Graph *graph, const Node *node, Edge edge);

// Only a set made by roots_empty may be added to.
RootSet roots_empty(Arena *arena, const Reach *reach);
void roots_add(RootSet set, RootSet more);
void roots_add_common(RootSet set, RootSet a, RootSet b);
bool roots_meet(RootSet a, RootSet b);

// A root that is in both `a` and `b` but not in `except`, or NULL.
const Target *roots_pick(const Reach *reach, RootSet a, RootSet b, RootSet except);
