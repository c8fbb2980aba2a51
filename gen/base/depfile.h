// The Makefile rules in which compilers and generators list what they read.
#pragma once

#include "base/buffer.h"

// The prerequisites of every rule in `text`, unescaped.
Strings depfile_parse(Arena *arena, const char *text);

// Appends one rule.
void depfile_write(Buffer *out, const char *target, Strings prerequisites);

// Ninja ends a path at any of these.
#define DEPFILE_UNREADABLE ";&'\"*?<>^`"

// Whether Ninja reads the path back as it was written.
bool depfile_can_name(const char *path);
