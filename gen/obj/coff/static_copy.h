// An object that was compiled for a DLL, made fit for a static library.
//
// Its `dllexport`s go. They would be exported by whatever links the archive, and MinGW would then
// stop exporting that DLL's own names. And it gains the pointer `__imp_NAME` that an import library
// would define, so code that declares NAME `dllimport` links too: the library's other parts, the
// archives that depend on it, and a program that does not define the headers' FOO_STATIC.
#pragma once

#include "base/bytes.h"
#include "base/diag.h"
#include "base/map.h"

// Replaces `*object` with the copy, which has a pointer to each of the set `names` that it defines.
bool static_copy_make(Arena *arena, const char *path, Bytes *object, const Map *names,
                      Diags *diags);
