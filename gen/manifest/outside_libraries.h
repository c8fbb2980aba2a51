// The libraries that an image links and the project does not build: `links` and packages.
#pragma once

#include "manifest/spec.h"

// The maps are caches, which start zeroed.
typedef struct {
    Arena *arena;
    Spec *spec;
    Map outside_files; // for outside_find
    Map traits;        // by path
} OutsideLibraries;

// The words that link them. `flags` is the rest of the command.
Strings outside_libraries_words(OutsideLibraries *libraries, Usages usages, Strings flags);

// Appends the words for one item of `links`. `folders` are those that the link searches.
void outside_libraries_add(Arena *arena, const Spec *spec, Strings folders, const char *library,
                           Strings *words);

// Has the link keep the libraries among `words` that have initialisers or finalisers, and those
// that one of them needs and could not find, although no object names them.
void outside_libraries_keep(OutsideLibraries *libraries, Strings flags, Strings *words);

// The set of the file names of the outside libraries that any image links, and of the sonames of
// all that they load.
Map outside_libraries_loaded(Arena *arena, Spec *spec);

// Whether the toolchain has a library of that soname, which loads although no manifest names it.
bool outside_libraries_has_runtime(Arena *arena, const Spec *spec, const char *file);

// Records in the image's ImageSpec which files its finished command reads.
void outside_libraries_find(OutsideLibraries *libraries, Image *image);
