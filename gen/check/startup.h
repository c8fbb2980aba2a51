// Which initialisers must run before which. Say arena.cpp has `int block = 2 * page_size;`, and
// system.cpp computes `page_size`: the first then depends on the second.
//
// Calls are followed from each initialiser, into other objects too. A read counts only if no branch
// leads round it. Initialisers that each add to one registry do not depend on each other.
#pragma once

#include "graph/graph.h"

typedef struct {
    const Node *node;
    const Unit *unit;
    unsigned priority;
    size_t position; // of the unit in the node
} Initializer;

typedef VEC(Initializer) Initializers;

typedef struct {
    const Initializer *writer, *reader;
    const char *variable;         // mangled
    const Unit *holder;           // the unit that defines it
    const Definition *definition; // NULL if it is private to that unit
} Dependence;

typedef struct {
    Initializers initializers;
    VEC(Dependence) dependences;
} Startup;

Startup startup_analyse(Arena *arena, const Graph *graph);
