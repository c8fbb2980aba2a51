// What a link's command and files are like before any is read, so that a later split can tell
// which have changed since.
#pragma once

#include "split/merged_link.h"

typedef struct {
    uint64_t key;     // a hash of all that bears on a split, but for what is in the inputs
    uint64_t *stamps; // by input: a hash of its size and dates
} LinkState;

// The link's inputs have been found. `settings` and `plan`, a file or NULL, choose the parts.
const LinkState *link_state_take(Arena *arena, const MergedLink *link, const char *settings,
                                 const char *plan);
