// Working out how each image links.
#pragma once

#include "manifest/spec.h"

// Gives each its command. The files must have their names already.
void link_plan(Arena *arena, Spec *spec);

// The file that stands for `image` on a link line: a build product.
const char *link_input(const Spec *spec, const Image *image);

// The same for a split library: its umbrella, and then what has the names that do not fit in that.
Strings link_umbrella_inputs(Arena *arena, const Spec *spec, const Target *library);

// A response file with the words that make a link keep a library or a part, if it has initialisers.
const char *link_load_file(Arena *arena, const char *library);

// What a lazy marked part's trampolines are made of: their code, their loader, and their mentions
// of what the part imports. And the words that link those into a file.
Strings link_trampoline_objects(Arena *arena, const Image *lazy);
Strings link_trampolines(Arena *arena, const Image *lazy);

// The object that ends the link of a lazy marked part, from templates/split/lazy_part.c.in.
const char *link_lazy_start(Arena *arena, const Image *image);
