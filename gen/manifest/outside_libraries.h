// The libraries that an image links and the project does not build: `links` and packages.
#pragma once

#include "manifest/spec.h"

// The maps are caches, which start zeroed.
typedef struct {
    Arena *arena;
    Spec *spec;
    Diags *diags;
    Map outside_files; // for outside_find
    Map sonames;       // by path; "" for none
} OutsideLibraries;

// The words that link them. `flags` is the rest of the command.
Strings outside_libraries_words(OutsideLibraries *libraries, Usages usages, Strings flags);

// Appends the words for one item of `links`. `folders` are those that the link searches.
void outside_libraries_add(Arena *arena, const Spec *spec, Strings folders, const char *library,
                           Strings *words);

// Records in the image's ImageSpec which files its finished command reads. Reports a part that the
// loader would take for one of them.
void outside_libraries_find(OutsideLibraries *libraries, const Image *image);
