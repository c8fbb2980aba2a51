// The checks that read declarations, and the rules that `cleave fix` shares with them.
#pragma once

#include "check/finding.h"
#include "source/index.h"

// header_macros.c

// The macro that governs a declaration: its own, or else its class's. NULL if it has neither.
const Mark *header_mark(const Declaration *declaration);

// The part that compiles the definition; NULL for one from outside the project.
const Part *header_part(const Definition *definition);

// Whether declaring the definition with `macro` would export it on Windows, and import it
// elsewhere.
bool header_macro_suits(const Definition *definition, const char *macro);

// header_places.c

typedef struct {
    const char *symbol;
    const Definition *definition; // may be NULL
    Place place;                  // the answer
} PlaceQuery;

void header_locate(const Graph *graph, Index *index, PlaceQuery *symbols, size_t count);

// Gives each finding about a symbol its declaration, unless it has a place.
void header_locate_findings(const Graph *graph, Index *index, Findings *findings);

// The declaration's place as a user names it.
Place header_place(const Model *model, const Declaration *declaration);
