// An image records a library by its soname, whichever file it was linked from.
#pragma once

#include "model/model.h"

// Whether no file bears the soname of the ELF library at `path`, beside it or in the loader's own
// folders. A stub's is not lost: the real library comes with the machine that runs the program.
bool soname_is_lost(Arena *arena, const char *path, const char *soname);

// Whether the image runs with this machine's libraries: it is for no other machine, or sysroot.
bool soname_is_sought_here(Arena *arena, const Model *model, const Image *image);
