// Which members of a library define and use each of its symbols.
#pragma once

#include "plan/plan.h"

typedef struct {
    const char *name;
    uint32_t winner;      // the member whose definition the merged link takes
    bool exported;        // by any part that defines it, cut or not
    bool crosses_free;    // it can be cut without using up an export
    bool needs_macro;     // if it is cut
    bool is_unified;      // its copies are exported, and the loader will choose one for all
    bool is_cache;        // every copy is a cache, as hazard_is_excused_cache judges
    bool is_state;        // writable, with several copies
    const char *confined; // why no other image can use it, or NULL
} Linked;

typedef struct {
    const Graph *merged;
    VEC(Linked) symbols;
    Lists definers;   // by symbol
    Lists exporters;  // those of them whose parts export it, if it is exported
    Lists providers;  // the definers that a linker would choose from: the strong ones, if any
    Lists users;      // those that need it and have no definition of their own
    Lists weak_users; // those that can do without it
} SymbolTable;

// Leaves out the symbols that no member defines.
SymbolTable symbol_table_build(Arena *arena, const PlanRequest *request);
