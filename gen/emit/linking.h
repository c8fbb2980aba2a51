// The edges from objects to images, by way of the check.
#pragma once

#include "emit/writer.h"

void linking_write_image(const Writer *writer, const Image *image);

// A check of `images`, or of the whole project if `roots` is empty, which touches `stamp`.
void linking_write_check(Arena *scratch, Buffer *out, const char *stamp, Images images,
                         Strings roots);

// The files that change only when `user`, a build product that links the library, must link again.
Strings linking_prerequisites_for(Arena *arena, const Image *library, const char *user);

// The edge that makes the interface of a library's umbrella.
void linking_write_umbrella_interface(const Writer *writer, const Target *library);
