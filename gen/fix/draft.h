// The edits that repair one finding: they join the patch together, or not at all. Private to fix/.
#pragma once

#include "check/headers/headers.h"
#include "fix/repair.h"

typedef struct {
    Arena *arena;
    const Graph *graph;
    Index *index;
    Map by_start;                      // each declaration's file and start, to all that it declares
    bool marks_classes, marks_members; // where the project has put its macros so far
    Map offers;                        // the symbols that only outsiders need
    Map leaks;                         // the symbols that only inline code needs
    Repairs *repairs;
    const Finding *finding;
    const Definition *definition;
    const Source *source; // that defines it
    Proposals proposals;
    const char *obstacle; // the first reason to leave the finding for a person
    bool is_marked;       // that reason is that the macro is there already
    const char *settled;  // a file that already has the right macro
} Draft;

// draft.c

// Always returns false.
bool draft_refuse(Draft *draft, const char *format, ...) PRINTF_LIKE(2);

const char *draft_short_path(const Draft *draft, const char *path);

// Why the file must not be edited: "generated" or "outside the source folder". NULL if it may be.
const char *draft_protection(Draft *draft, const char *path);

// The target that lists the file as a public header, or NULL.
const Target *draft_header_owner(const Draft *draft, const char *path);

// NULL, and refused, if the file must not be edited or cannot be read.
PatchedFile *draft_open(Draft *draft, const char *path);

// Each of these also includes the macro's header, if that is needed. `what` is a declaration's
// name.
bool draft_insert(Draft *draft, PatchedFile *patched, size_t offset, const char *macro,
                  const char *what);
bool draft_insert_text(Draft *draft, PatchedFile *patched, Edit edit, const char *macro,
                       const char *what);
bool draft_wrap(Draft *draft, PatchedFile *patched, size_t start, size_t end, const char *macro,
                const char *what);
bool draft_replace(Draft *draft, const char *path, const Mark *mark, const char *macro,
                   const char *what);
bool draft_remove(Draft *draft, const char *path, const Mark *mark, const char *what);

// `action` is NULL for an edit that only completes another. Always returns true.
bool draft_propose(Draft *draft, PatchedFile *patched, Edit edit, const char *action);

// Moves the proposals into the patch, unless one collides with an earlier repair.
bool draft_commit(Draft *draft);

// scope.c

// Proposes an #include, unless `macro` is defined at `offset` already.
bool scope_provide(Draft *draft, PatchedFile *patched, size_t offset, const char *macro);

// Whether it is used as in `JSON_PUBLIC(int) parse(void);`
bool scope_takes_arguments(Draft *draft, const char *macro);

// marking.c

// Fills in what the draft keeps about the whole project, once its declarations are read.
void marking_prepare(Draft *draft);

// Whether `macro` suits some definition of the name in the project, or there is none.
bool marking_suits_name(const Name *name, const char *macro);

// The macro that should export the definition; NULL, and refused, if there is none.
const char *marking_macro(Draft *draft);

// Whether a macro can go before the declaration: it is written out, or is all that a macro writes,
// as in `API DECLARE_MUTEX(lock);`
bool marking_has_room(Draft *draft, const Declaration *declaration);

// Gives a function or variable that macro, in place of any other.
bool marking_declaration(Draft *draft, const Declaration *declaration);

// The same for a class, whose members lose theirs.
bool marking_class(Draft *draft, const Declaration *type);

// merge.c

// Replaces the uses of a macro that no library owns which no finding has led to, such as those on
// classes that are all inline.
void merge_sweep_macros(Draft draft);

// For a finding about a lost export header: puts the successor's header and macros in its place.
bool merge_replace_header(Draft *draft);

// instantiation.c

// Marks the explicit instantiation that the definition comes from.
bool instantiation_mark(Draft *draft);
