// Byte counts as people write them.
#pragma once

#include "base/text.h"

// Reads "4096", "1.5GiB", "200 MB" or "64k". K, M, G and T alone are powers of 1,024.
bool size_parse(const char *text, uint64_t *bytes);

// "512 B", "1.5 GiB".
const char *size_format(Arena *arena, uint64_t bytes);
