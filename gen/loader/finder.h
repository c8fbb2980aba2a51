// Where each platform's loader would find a library.
#pragma once

#include "loader/binary.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    Binaries given;
    Map libraries; // by architecture and real path
    Map cached;    // by soname: the Strings of the paths that ld.so.cache gives
    const char *host_arch;
} LibraryFinder;

LibraryFinder finder_open(Arena *arena, Binaries given, Diags *diags);

// The library that the first of `chain` gets when it asks for `name`, or NULL. Each of `chain` was
// loaded by the next.
Binary *finder_find(LibraryFinder *finder, Binaries chain, const char *name);

// Whether this machine's loader finds the library with no run path or variable to lead it.
bool finder_system_has(const char *soname);

// The file of that name that ships with `library`: beside it, or where its search path points
// relative to itself. Never one of the system's. NULL if there is none.
const char *finder_find_near(Arena *arena, const Object *library, const char *name);

// An ELF run path with one variable, such as ORIGIN, filled in.
const char *finder_fill(Arena *arena, const char *path, const char *variable, const char *value);

// Those of LD_LIBRARY_PATH.
Strings finder_environment_folders(Arena *arena);

// Whether asking for `name` gets this library once it is loaded.
bool finder_answers_to(const Binary *library, const char *name);

// Whether this machine's own libraries are the ones that the file would run with.
bool finder_is_native(const LibraryFinder *finder, const Binary *binary);
