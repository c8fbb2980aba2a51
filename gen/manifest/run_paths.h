// Where an image looks for its libraries when it runs.
#pragma once

#include "manifest/spec.h"

// Words for a link line.
typedef struct {
    Strings own;     // lead to the project's libraries
    Strings outside; // lead to the folders that the manifest links others from
} RunPaths;

// `outside` holds the words for the image's `links` and packages.
RunPaths run_paths_plan(Arena *arena, Spec *spec, const Image *image, Usages usages,
                        Strings outside);

// A name in the build folder for a folder or library of the project's: see Spec.vendor_links.
const char *run_paths_vendor_link(Arena *arena, const char *folder);
