// Which units of a library must share a file under an automatic boundary. The splitter can carry
// any other reference from one part to another.
#pragma once

#include "graph/graph.h"

typedef enum {
    BOND_NEAR,    // code reads or writes the symbol at a fixed distance from itself
    BOND_COPY,    // the same, where the code has a copy of its own that the link drops
    BOND_SECTION, // the two add to a section that is walked as one list
    BOND_EARLY,   // the loader runs this code before every part is ready
    BOND_VERSION, // the two name different versions of one symbol
    BOND_WRAP,    // one wraps the other, with --wrap
    BOND_ALIAS,   // one uses a second name, from --defsym, for what the other defines
    BOND_DEVICE,  // GPU code is linked file by file
} BondKind;

typedef struct {
    BondKind kind;
    const char *name; // of the symbol or the section
    const Unit *user, *definer;
} Bond;

typedef VEC(Bond) Bonds;

// The node must list its mentions.
Bonds bonds_find(Arena *arena, const Graph *graph, const Node *node);

// What is special about the name, to follow it in a sentence: "which it addresses directly".
const char *bond_reason(BondKind kind);
