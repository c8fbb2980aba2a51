// Where each platform's loader would find a library.
#pragma once

#include "loader/binary.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    Binaries given;
    Map libraries;          // by architecture and real path
    Strings system_folders; // those that ld.so.conf lists
    const char *host_arch;
} Search;

Search search_open(Arena *arena, Binaries given, Diags *diags);

// The library that the first of `chain` gets when it asks for `name`, or NULL. Each of `chain` was
// loaded by the next.
Binary *search_find(Search *search, Binaries chain, const char *name);

// Whether asking for `name` gets this library once it is loaded.
bool search_answers_to(const Binary *library, const char *name);

// Whether this machine's own libraries are the ones that the file would run with.
bool search_is_native(const Search *search, const Binary *binary);
