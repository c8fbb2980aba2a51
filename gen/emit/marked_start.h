// The support code by which marked ELF parts start and finish in the merged order.
#pragma once

#include "emit/writer.h"

// The edges that compile it, if the library has such parts.
void marked_start_write(const Writer *writer, const Target *library);

// Puts the support code among the objects of an image's sources, which are all that `link` takes,
// and adds the linker's flags for it.
void marked_start_add_to_link(const Writer *writer, const Image *image, NinjaEdge *link,
                              Strings *flags);

// Adds what must follow the link to the image's edge, which was the last to be written.
void marked_start_bind(const Writer *writer, const Image *image);

// The object for the link of the library's umbrella.
const char *marked_start_umbrella_object(Arena *arena, const Target *library);
