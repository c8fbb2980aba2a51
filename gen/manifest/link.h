// Working out how each image, umbrella and forwarder links.
#pragma once

#include "manifest/spec.h"

// Gives each its command. The files must have their names already.
void link_plan(Arena *arena, const Spec *spec);

// The file that stands for `image` on a link line: a build product.
const char *link_input(const Spec *spec, const Image *image);

// The toolchain key that links a system library: by its file's name, or by its own.
const char *link_library_key(const char *name);
