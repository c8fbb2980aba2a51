// An object reaches what it declares `dllimport` through `__imp_NAME`, a pointer that an import
// library defines. To link NAME from an archive instead, the object needs a pointer of its own.
#pragma once

#include "base/bytes.h"
#include "base/diag.h"
#include "base/map.h"

// Replaces `*object` with a copy that has such a pointer for each name in the set `names`.
bool local_imports_bind(Arena *arena, const char *path, Bytes *object, const Map *names,
                        Diags *diags);
