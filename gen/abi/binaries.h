// The exports of libraries that are already linked.
#pragma once

#include "abi/abi.h"

// `path` is a library, a folder that holds some at any depth, or a stored baseline. An umbrella
// brings in its parts. If it `is_new`, an ELF library also brings in those that it loads
// from beside it, since a program finds symbols there too.
bool abi_from_path(Arena *arena, const char *path, bool is_new, Abi *abi, Diags *diags);
