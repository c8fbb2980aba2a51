// The Makefile rules in which compilers and generators list what they read.
#pragma once

#include "base/buffer.h"

// The prerequisites of every rule in `text`, unescaped.
Strings depfile_parse(Arena *arena, const char *text);

// Appends one rule.
void depfile_write(Buffer *out, const char *target, Strings prerequisites);
