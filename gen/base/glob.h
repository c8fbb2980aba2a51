// Wildcard patterns. `?` is any one character; every character but `*` and `?` is itself.
#pragma once

#include "base/map.h"
#include "base/text.h"

bool glob_has_wildcard(const char *pattern);

// For paths: `*` and `?` stay within a folder, and `**` spans zero or more folders.
bool glob_match(const char *pattern, const char *path);

// The first of `patterns` that matches `path`, or NULL.
const char *glob_match_any(Strings patterns, const char *path);

// Path patterns for matching many paths. A list of thousands of plain paths, as `cleave plan` may
// write, costs no more than one. A zeroed set is empty.
typedef struct {
    Map literals;
    Strings wildcards;
} GlobSet;

GlobSet glob_set_make(Arena *arena, Strings patterns);

// The pattern that names `path` outright, else the first that matches it, else NULL.
const char *glob_set_match(const GlobSet *set, const char *path);

// For names, such as symbols: `*` is any text at all.
bool glob_match_name(const char *pattern, const char *name);

// The same for any of `patterns`, which may also hold classes such as `[0-2]`.
bool glob_match_classes(Strings patterns, const char *name);
