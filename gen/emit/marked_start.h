// The support code by which marked ELF parts run their initialisers in the merged order.
#pragma once

#include "emit/writer.h"

// The edges that compile it, if the library has such parts.
void marked_start_write(const Writer *writer, const Target *library);

// Puts the support code among the objects of an image's sources, which are all that `link` takes.
void marked_start_add_objects(const Writer *writer, const Image *image, NinjaEdge *link);

// Adds what must follow the link to the image's edge, which was the last to be written.
void marked_start_bind(const Writer *writer, const Image *image);

// The object for the link of the library's umbrella.
const char *marked_start_umbrella_object(Arena *arena, const Target *library);
