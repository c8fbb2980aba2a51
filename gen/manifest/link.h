// Working out how each image, umbrella and forwarder links.
#pragma once

#include "manifest/usage.h"

// Its dependencies must have been through this already.
void link_image(Arena *arena, Walker *walker, Image *image);

void link_facade(Arena *arena, const Spec *spec, const Target *target, Facade *facade);

// The file that stands for `image` on a link line: a build product.
const char *link_input(const Spec *spec, const Image *image);

// The toolchain key that links a system library: by its file's name, or by its own.
const char *link_library_key(const char *name);
