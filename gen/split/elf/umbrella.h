// The file that has a split library's name, for either kind of boundary.
//
// To a linker it is the library: it has a placeholder for each export, so a program records only
// its soname. To the loader it is a filter, which names each part in DT_AUXILIARY and DT_NEEDED.
// glibc then searches the parts just where it would have searched the merged library, which is
// ahead of libc. No loader can find a placeholder, so one that knows no filters still finds a part.
#pragma once

#include "base/map.h"
#include "base/status.h"
#include "graph/graph.h"
#include "obj/elf/placeholder.h"

// For --init and --fini, so that the loader calls nothing. No linker minds that it is not defined.
#define NO_FUNCTION "cleave.none"

// What `parts` show to outsiders when taken as one, leaving out names that hold `private_mark`.
// That may be NULL.
ElfInterface umbrella_interface(Arena *arena, const ElfInterface *parts, size_t part_count,
                                const char *private_mark);

typedef struct {
    ElfInterface interface;
    Strings parts;     // libraries that have the parts' sonames, in the order of the search
    Strings sonames;   // of the same
    const char *stem;  // the files that the link reads get this path, and an ending
    Map trampolines;   // a set: the names of the real functions that are linked into it
    LinkerKind linker; // if it is known
} Umbrella;

typedef struct {
    Strings first;   // to go before any other library
    Strings objects; // to go where the merged link has its objects
    Strings last;
} UmbrellaWords;

// Writes the link's inputs, and gives the words for it. The caller adds a driver, the soname, the
// output and the libraries that the merged link would have.
bool umbrella_prepare(Arena *arena, const Umbrella *umbrella, UmbrellaWords *words, Diags *diags);

// Makes the placeholders of the linked file unfindable.
bool umbrella_finish(const Umbrella *umbrella, const char *path, Diags *diags);

// C for a static function `enable_unwinding`, which a filtered part must call before it can throw.
const char *umbrella_unwinding_source(Arena *arena, const char *soname);

// The words that make a library load these, whether it uses them or not.
Strings umbrella_needing(Arena *arena, Strings libraries, bool looks_beside_itself);
