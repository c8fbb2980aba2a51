// What a compile command of gcc, clang, clang-cl, nvcc or hipcc says about the language it reads.
// Only flags known to matter are kept, so that one that libclang lacks can do no harm.
#pragma once

#include "model/model.h"
#include "source/libclang.h"

// Every path is absolute.
typedef struct {
    const Compile *compile;
    Strings folders;       // searched by every #include
    Strings quote_folders; // searched first by #include "..."
    Strings forced;        // included before the source
    Strings defines;       // NAME, or NAME=VALUE
    Strings flags;         // in clang's spelling; the above among them
    Strings tuning;        // instruction sets, which an older libclang may not know
    Strings system;        // the flags that choose a target and its system headers
    const char *standard;  // "c++17"; NULL for the compiler's default
    bool is_msvc, has_openmp;
} Dialect;

Dialect dialect_read(Arena *arena, const Compile *compile);

bool dialect_defines(const Dialect *dialect, const char *macro);

// Asks the compiler for its target, default standard and system headers, and returns them as flags
// for libclang. Empty if it does not answer.
Strings dialect_probe(Arena *arena, const Dialect *dialect, Language language, const Clang *clang);

// The flags that make libclang read `language` as the compiler would, leaving out the tuning.
Strings dialect_arguments(Arena *arena, const Dialect *dialect, Language language, Strings probed);
