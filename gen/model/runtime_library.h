// The libraries that come with a compiler or a C library, told by their file names.
#pragma once

#include <stdbool.h>

// Each kind is also of the kinds before it.
typedef enum {
    RUNTIME_NONE,
    RUNTIME_TOOLCHAIN, // a flag or a language brings it in: OpenMP's, CUDA's, MinGW's
    RUNTIME_STANDARD,  // a standard library of C or C++
    RUNTIME_IMPLICIT,  // the driver links it unasked, so every process has it
} RuntimeKind;

RuntimeKind runtime_library_kind(const char *path);

// Whether every linked file takes its own copy: a start file, or an archive of small routines.
bool runtime_library_is_per_image(const char *path);
