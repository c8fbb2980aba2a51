// Prebuilt libraries that lie inside the project. The installed tree must not need the sources, so
// it gets copies.
#pragma once

#include "install/contents.h"

// Adds what the loader needs of the library at `path`: it, under its own name, and the neighbours
// that it loads. Adds nothing for an archive.
void vendored_add_loaded(Contents *contents, const Target *owner, const char *path);

// Adds that too, and the file that a consumer links. Returns the latter's place below the prefix.
const char *vendored_add_linked(Contents *contents, const Target *owner, const char *path);
