// The edges from objects to images, by way of the check.
#pragma once

#include "emit/writer.h"

void linking_write_image(const Writer *writer, const Image *image);

// A check of `images`, or of the whole project if `roots` is empty, which touches `stamp`.
void linking_write_check(Arena *scratch, Buffer *out, const char *stamp, Images images,
                         Strings roots);

// The file that changes only when dependents of a shared image must link again.
const char *linking_interface(Arena *arena, const char *library);

// The edge that makes the interface of a library's umbrella.
void linking_write_umbrella_interface(const Writer *writer, const Target *library);
