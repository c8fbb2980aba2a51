// What a target inherits from its dependencies.
#pragma once

#include "manifest/spec.h"

// Marks that make each walk cost only what it visits.
typedef struct {
    const Spec *spec;
    unsigned *target_marks, *image_marks;
    unsigned *whole_marks; // of the targets that were named themselves, and not by a part
    unsigned walk;
} Walker;

Walker usage_walker(Arena *arena, const Spec *spec);

// The settings that the part's sources compile with, most general first: the project's, the
// `public` ones of its dependencies, its library's, and its own.
Usages usage_for_compiling(Arena *arena, Walker *walker, const Part *part);

// The same for a source outside the library that depends on it.
Usages usage_for_dependents(Arena *arena, Walker *walker, Target *target);

// Fills in the image's `links`, and returns the settings that it links with, its own first.
Usages usage_for_linking(Arena *scratch, Arena *arena, Walker *walker, Image *image);
