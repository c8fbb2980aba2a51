// The files from outside the project that a link reads, found as the linker finds them.
#pragma once

#include "base/map.h"
#include "graph/driver.h"
#include "model/library_search.h"

typedef struct {
    const char *path;  // absolute: an object, an archive or a library, never a script
    bool is_toolchain; // the driver added it, or it is a runtime library by its name
    LinkMode mode;
    const char *written;    // the value of the argument that names it; NULL if a script does
    const Objects *objects; // its contents, if the caller has read them
    const char *found_as;   // as in Node
    bool lacks_index;
} LinkInput;

// An argument that names a linker script, with all the scripts that it leads to.
typedef struct {
    const char *written;
    size_t first, count; // the files that it brings
    bool has_versions, lays_out;
} ScriptArgument;

// An object, or a member of an archive.
typedef struct {
    size_t input;    // among LinkInputs.files
    size_t position; // in that file
} InputMember;

typedef VEC(InputMember) InputMembers;

// What the linker itself does with the files.
typedef struct {
    bool are_known;
    InputMembers members; // all that it takes from those that are not the toolchain's, in its order
    Strings libraries;    // the paths of the user's shared libraries that it records, in order
    Map imports;          // a set: of the names that those have, the ones that it leaves undefined
} LinkChoices;

struct LinkInputs {
    VEC(LinkInput) files;       // in link order, with any repeats
    Strings required, versions; // as in LinkerScript
    Strings assigned;           // the symbols that linker scripts define
    Strings scripts;            // the paths of those among the inputs
    VEC(ScriptArgument) script_arguments;
    ScriptSections sections;
    LibrarySearch search; // as it stands at the end of the line
    LinkerKind linker;    // for the caller to fill in, if it gives these to graph_load
    LinkChoices choices;  // likewise, if it has asked
    bool is_pie;          // as the driver chooses
    bool has_missing;     // a file is not there, so the link will fail
    Strings missing;      // those of them that the build itself will not make, as written
    Strings unknown;      // why the list is not complete
    Strings opaque;       // those about files with no code to link, such as resources
};

// `files` starts empty and remembers what has been opened, for later calls with the same arena.
LinkInputs link_inputs_find(Arena *arena, const Model *model, DriverQuestion question, Map *files);
