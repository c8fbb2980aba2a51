// The checks that read declarations, and the rules that `cleave fix` shares with them.
#pragma once

#include "check/finding.h"
#include "source/index.h"

// reading.c

// Each reads no more than the graph shows to be worth reading. With `wants_needs`, inline code is
// followed even where it cannot leak.
UnreadFiles header_read_public(const Graph *graph, Index *index, bool wants_needs);
UnreadFiles header_read_marked(const Graph *graph, Index *index);

// access.c

// What a user of a library finds under some name. At most one of the first three is set.
typedef struct {
    bool is_linkable;
    const Definition *hidden;   // in the library or one of its dependencies
    const Definition *withheld; // in a private dependency, which the user would have to link too
    bool is_known;              // something defines it or asks for it, however out of reach
} Linkability;

// `symbols` are variants, of which any will do.
Linkability header_access(const Graph *graph, const Target *target, Strings symbols);

// advice.c

// The macro to mark the definition with. NULL if its library has none.
const char *header_right_macro(Index *index, const Definition *definition);

// Why `macro` would not export the definition in this build; NULL if it would.
const char *header_macro_defect(Index *index, const Definition *definition, const char *macro);

// macros.c

// The target or part that a macro belongs to. Zeroed if there is none.
typedef struct {
    const char *name;
    const Target *target;
    Api api;
} MacroOwner;

MacroOwner header_macro_owner(const Model *model, const char *macro);

// The macro that is written for the mark, which may be an alias of Mark.macro.
const char *header_written_macro(const Index *index, const char *path, const Mark *mark);

// Whether a build for Windows would compile the marked declaration, with a macro that does
// something.
bool header_is_marked_on_windows(Index *index, const Declaration *declaration);

// The macro that governs a declaration: its own, or else its class's. NULL if it has neither.
const Mark *header_mark(const Declaration *declaration);

// The part that compiles the definition; NULL for one from outside the project.
const Part *header_part(const Definition *definition);

bool header_is_thread_local(const Definition *definition);

// Whether declaring the definition with `macro` would export it on Windows, and import it
// elsewhere.
bool header_macro_suits(const Definition *definition, const char *macro);

// Whether no library owns the macro, and it does not export the definition either.
bool header_is_stray_macro(Index *index, const Definition *definition, const char *macro);

// A library may have a second macro, for the declarations of one header. Returns that if it works
// for this unmarked declaration, and otherwise `macro`.
const char *header_customary_macro(Index *index, const Definition *definition,
                                   const Declaration *declaration, const char *macro);

// merges.c

// An export header that is still included, although its library has gone from the manifest.
typedef struct {
    const char *header, *stem; // "net_export.h", "NET"
    const Target *successor;   // the one library that includes it; NULL if there are several
    Place place;               // of the first include
} LostHeader;

typedef VEC(LostHeader *) LostHeaders;

LostHeaders header_find_lost(const Graph *graph, const Index *index);

// places.c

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
