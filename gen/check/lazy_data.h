// The data that cannot lie in a lazy part. `check`, `plan` and `split` all go by this.
#pragma once

#include "graph/laziness.h"

typedef struct {
    const char *symbol; // mangled
    const char *part, *defined_in;
    const char *user; // the source or image outside the part; NULL if it is only exported
    bool is_copy;     // the user has a copy, which must be one with the part's
} LazyData;

// An inline variable or the like, whose copies would not go on agreeing.
bool lazy_data_is_shared_state(const Definition *definition);

// As errors, for a command that has no findings.
void lazy_data_diagnose(const LazyData *faults, size_t count, Diags *diags);
