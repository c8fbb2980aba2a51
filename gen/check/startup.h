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
    size_t position;  // of the unit in the node
    bool is_reversed; // the later in a link runs first
    bool finalizes;   // it stands for the unit's finalisers of that priority
} Initializer;

typedef VEC(Initializer) Initializers;

typedef struct {
    const Initializer *writer, *reader;
    const char *variable;         // mangled
    const Unit *holder;           // the unit that defines it
    const Definition *definition; // NULL if it is private to that unit
    bool is_expected;             // the reader tests it, as one does a flag or a cache
} Dependence;

typedef struct {
    Initializers initializers;
    VEC(Dependence) dependences;
} Startup;

Startup startup_analyse(Arena *arena, const Graph *graph);

// All that one initialiser does to one variable.
typedef struct {
    const Initializer *by;
    bool reads, surely_reads, reads_untested, writes, constructs;
} Access;

typedef VEC(Access) Accesses;

// A variable, a container, or something of the runtime's such as the program's output.
typedef struct {
    const char *name;
    const char *key; // the same at the start and at exit
    bool is_runtimes;
    bool is_registry; // several initialisers change it, and none just overwrites the others' work
    Accesses accesses;
} SharedVariable;

typedef VEC(SharedVariable *) SharedVariables;

// Where another order would show, although it might be no fault: two that print, or that add to one
// list. At exit, an Initializer stands for a unit's finalisers or for the destructors that it sets.
typedef struct {
    Startup startup;
    Initializers finalizers;
    SharedVariables at_start, at_exit;
} Sharing;

Sharing startup_find_sharing(Arena *arena, const Graph *graph);
