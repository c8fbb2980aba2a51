// Faults in the user's libraries, as data: a code, a place, a claim, notes and a repair.
#pragma once

#include "base/json.h"
#include "base/map.h"
#include "base/terminal.h"
#include "check/code.h"
#include "graph/graph.h"
#include "model/repair.h"

typedef struct {
    const char *image;
    const char *source; // "" if no file is to blame
} User;

typedef struct {
    Code code;
    Level level;               // the code's, unless a check raises it
    const char *symbol, *name; // mangled and demangled; "" where there is none
    const char *image;         // where the symbol is defined, or the image at fault
    const char *defined_in;    // a source; may be NULL
    VEC(User) used_by;
    Place location;               // the declaration, in a source or a manifest; may be NOWHERE
    const Definition *definition; // NULL unless the finding is about one in a Graph
    const char *message;          // NULL only in a finding that findings_add has just made
    const char *cause;            // equal in findings that one change repairs; may be NULL
    Strings notes;
    const char *help; // what to change in the sources; may be NULL
    bool is_fixable;  // `cleave fix` can do as `help` says
    Repair repair;    // what to change in the build files, if there is no `help`
} Finding;

// A check that could not run, or not on everything.
typedef struct {
    const char *check; // a code's name, or a few words: "header checks"
    const char *reason;
    bool is_inherent; // nothing that the user could supply would let it run, so --strict passes
} Skip;

typedef VEC(Skip) Skips;

// Numbers about an image, which only the JSON form carries.
typedef struct {
    const char *key;
    uint64_t value;
} Figure;

typedef struct {
    const char *image;
    VEC(Figure) figures;
} Measure;

// Start with `Findings findings = {.arena = arena};`
typedef struct {
    Arena *arena;
    VEC(Finding *) list;
    Skips skipped;
    VEC(Measure) measures;
    size_t suppressed, baselined; // how many were taken out of `list`
    const char *failure;          // what went wrong in the run itself, such as a compile; or NULL
    const char *subject; // absolute: the file to show a finding in that has no place; may be NULL
    const char *root;    // the absolute folder that relative paths start from; may be NULL
    RepairWording *word_repair; // the front end's; NULL for general words
    Map known;
    Map demangled;
    Strings expected; // MSVC's names that are yet to be demangled
} Findings;

// The one finding for this code, symbol and image, made if it is new: its `message` is then NULL.
// Variants of a constructor or destructor are one symbol. `symbol` is mangled, or "".
// A finding is not listed if an earlier one names the same fault by a deeper cause.
Finding *findings_add(Findings *findings, Code code, const char *symbol, const char *image);

// MSVC's names take a process to demangle. All that are expected go through it together, when the
// first of them is asked for.
void findings_expect(Findings *findings, const char *symbol);
const char *findings_demangle(Findings *findings, const char *symbol);

// The same finding if it has been added, else NULL.
Finding *findings_find(const Findings *findings, Code code, const char *symbol, const char *image);

// findings_add for a definition, which also fills in where it is.
Finding *findings_add_about(Findings *findings, Code code, const Definition *definition);

// Repeats are dropped when the findings are settled. `source` may be NULL.
void finding_add_user(Findings *findings, Finding *finding, const char *image, const char *source);

// Adds every unit that makes the import.
void finding_add_import(Findings *findings, Finding *finding, const Import *import);

void finding_note(Findings *findings, Finding *finding, const char *format, ...) PRINTF_LIKE(3);

void findings_skip(Findings *findings, const char *check, const char *format, ...) PRINTF_LIKE(3);

// Marks the skips from position `first` on as inherent.
void findings_excuse_skips(Findings *findings, size_t first);

// Sorts the findings, and drops repeated users. Calling it again does no harm.
void findings_settle(Findings *findings);

size_t findings_count(const Findings *findings, Level level);

// How to repair the finding, in words. May be NULL.
const char *finding_help(const Findings *findings, const Finding *finding);

// The printers, for settled findings. The text is empty if there is nothing to say.
void findings_print_text(Buffer *out, const Findings *findings, Palette palette);
void findings_print_json(Buffer *out, const Findings *findings);
void findings_print_sarif(Buffer *out, const Findings *findings);

// The members of the JSON document, for one that has more.
void findings_put_json(Json *json, const Findings *findings);
