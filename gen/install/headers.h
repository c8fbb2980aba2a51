// Where public headers are installed, so that each #include that works in the tree works there too.
#pragma once

#include "install/contents.h"
#include "manifest/usage.h"

// Adds the library's public headers and export headers, all below include/.
void headers_add(Contents *contents, Walker *walker, Target *library);

// What one of the library's public include folders becomes: a folder below the prefix, an absolute
// one that is no part of the project, or NULL if nothing is installed from it.
const char *headers_include_folder(Arena *arena, const Spec *spec, const Target *library,
                                   const char *folder);
