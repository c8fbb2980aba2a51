// Apple's universal ("fat") files: one Mach-O file or archive for each architecture.
#pragma once

#include "base/bytes.h"
#include "base/text.h"

typedef struct {
    const char *arch;
    Bytes bytes;
} Slice;

typedef VEC(Slice) Slices;

bool universal_detect(Bytes bytes);

// False if the file is damaged or holds nothing.
bool universal_parse(Arena *arena, Bytes bytes, Slices *slices);
