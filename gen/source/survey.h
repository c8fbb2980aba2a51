// The project's files and who includes whom, from their text alone. Reading text costs a thousandth
// of parsing it, and shows which few sources must be parsed to see every declaration that matters.
// Conditions are not evaluated, so a file may seem to include more than it does.
#pragma once

#include "source/dialect.h"
#include "source/directives.h"

typedef struct File File;
typedef VEC(File *) Files;

typedef struct {
    const char *macro;
    size_t end;
} MacroUse;

struct File {
    size_t index;           // in Survey.files
    const char *path;       // absolute, with links resolved
    const char *folder;     // as the compiler names it
    const Source *source;   // the first that is, or includes, this file; NULL if none does
    const Dialect *dialect; // how that one is compiled
    bool is_source;
    Directives directives;
    VEC(MacroUse) uses; // of export macros
    size_t marks;       // how many of those might be wrong
    size_t visit;       // the latest walk that reached it
    bool is_known;      // the index has all its declarations
    const char *error;  // why it has not, if that has been tried
    bool is_reported;   // as unread
};

typedef struct {
    Arena *arena;
    const Model *model;
    unsigned jobs;
    Dialect *dialects; // by Compile.index
    Strings macros;    // the export macros, sorted: the libraries', and any that none of them owns
    Map marking;       // those and their aliases, as directives_add_aliases leaves them
    Files files;
    Map by_path;   // under every name tried
    Map importing; // a set: the macros that can lead to dllimport
    Map generated; // a generated macro, to the define that would make it export on Windows
    Map defined;   // a macro, to the Files that define it
    Map tested;    // a set: the macros that some #if asks about
    size_t walks;
} Survey;

// Reads every source and public header, and what they include from outside the system's folders.
Survey *survey_scan(Arena *arena, const Model *model, unsigned jobs);

// Finds the export macros, and reads each file again for their uses. Call it once.
void survey_find_marks(Survey *survey);

// NULL if it was not scanned. `path` is absolute.
File *survey_find(const Survey *survey, const char *path);

// The file's first #define of the macro, or NULL.
const Define *survey_definition(const File *file, const char *macro);

// NULL unless the source is C or a relative of C, and was read.
File *survey_source(Survey *survey, const Source *source);

// Adds the file, if it is new. NULL if there is none.
File *survey_read(Survey *survey, const Dialect *dialect, const char *path);

// The file that `#include "name"` in `from` leads to, or NULL.
File *survey_resolve(Survey *survey, const File *from, const char *name);

// `file` and all that it includes, at any depth.
Files survey_closure(Arena *arena, Survey *survey, File *file);
Files survey_closure_of_all(Arena *arena, Survey *survey, Files roots);

// How the target's first source in that language is compiled; NULL if it has none.
const Compile *survey_source_compile(const Target *target, Language language);

// How a dependent compiles the target's headers, or failing that how some of its sources are
// compiled; in `language` if possible. NULL if nothing tells.
const Dialect *survey_header_dialect(const Survey *survey, const Target *target, Language language);
