// Finding the name that a typing mistake was meant to be.
#pragma once

#include "base/text.h"

// Insertions, deletions, changes and swaps that turn `a` into `b`, ignoring case. Any result over
// `limit` means just "more than `limit`".
size_t spelling_distance(const char *a, const char *b, size_t limit);

// The first of the closest candidates, or NULL if none is close.
const char *spelling_nearest(const char *typed, Strings candidates);
