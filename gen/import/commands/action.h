// What one command of a compiler, an archiver or a linker does. So
//
//     ccache gcc -O2 -MD -MF a.d -c src/a.c -o a.o
//
// compiles src/a.c to a.o, with the tool `gcc` and the flags `-O2`.
#pragma once

#include "model/model.h"

typedef enum {
    ACTION_UNKNOWN, // it may make anything
    ACTION_NOTHING, // it makes nothing for a link: `cc -E`, `ar t`, a precompiled header
    ACTION_COMPILE,
    ACTION_COMBINE, // objects into one, with -r; or one into another, with mv or cp
    ACTION_ARCHIVE,
    ACTION_LINK, // after compiling its sources, if it has any
} ActionKind;

typedef struct {
    const char *word, *path; // as written, and absolute
    Language language;       // LANGUAGE_COUNT for another, such as Fortran
} ActionSource;

// Paths are absolute.
typedef struct {
    ActionKind kind;
    const char *folder;
    const char *tool;          // the program, after any launcher; NULL if it is not known
    Strings arguments;         // its own, with response files read
    Strings flags;             // those of them that bear on compiling, less the input and outputs
    VEC(ActionSource) sources; // just one, for ACTION_COMPILE
    Strings inputs;            // the objects and libraries that it names by path
    const char *output;
    const char *depfile; // or NULL
    bool is_bare_linker; // GNU ld or the like, with no driver
    bool appends;        // it adds to an archive even the members whose names are there
    bool is_thin;        // an archive that only refers to its members, by path
    bool has_msvc_syntax;
} Action;

typedef VEC(Action) Actions;

// Appends one action, or one for each source that it only compiles or object that it moves.
void actions_read(Arena *arena, Strings command, const char *folder, Actions *actions);

// Whether the file has the name of an object.
bool action_is_object(const char *path);

// Whether the command runs a compiler, an archiver or a linker.
bool action_names_tool(Arena *arena, Strings command);

// Whether the program only runs the rest of its command, as ccache does.
bool action_is_launcher(Arena *arena, const char *program);
