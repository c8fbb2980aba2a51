// Asking Ninja what it remembers of a build. Each question warns if it gets no answer.
#pragma once

#include "base/diag.h"
#include "base/map.h"

typedef struct {
    Arena *arena; // holds the answers
    const char *program;
    const char *folder; // where it runs and keeps its logs; its paths are relative to this
    const char *manifest;
} Ninja;

// An output -> Strings: the files that its compiler read.
Map ninja_dependencies(const Ninja *ninja, Diags *diags);

// The set of `outputs`, and of what they are made from, whose commands have changed since they ran.
Map ninja_changed_commands(const Ninja *ninja, Strings outputs, Diags *diags);
