// The last touches to a linked filter library, which no linker's flag can ask for.
#pragma once

#include "base/buffer.h"
#include "base/diag.h"

// Makes sure that no loader finds a symbol in the library itself, and that it searches the filtees
// in the order in which they are needed. They must be the first that it needs, and it must have
// been linked with --hash-style=gnu.
bool filter_finish(const char *path, Buffer *library, Diags *diags);
