// Asking Ninja what it knows of a build. The last three questions warn if they get no answer.
#pragma once

#include "base/diag.h"
#include "base/map.h"

typedef struct {
    Arena *arena; // holds the answers
    const char *program;
    const char *folder; // where it runs and keeps its logs; its paths are relative to this
    const char *manifest;
} Ninja;

// Every command, with its response file in place, as a compilation database. NULL after an error.
const char *ninja_commands(const Ninja *ninja, Diags *diags);

// An output -> Strings: the files that its compiler read. `outputs`, unless NULL, gets the keys.
Map ninja_dependencies(const Ninja *ninja, Strings *outputs, Diags *diags);

// One of `files` -> Strings: the outputs of the commands that list it as an input.
Map ninja_users(const Ninja *ninja, Strings files, Diags *diags);

// The set of `outputs`, and of what they are made from, whose commands have changed since they ran.
Map ninja_changed_commands(const Ninja *ninja, Strings outputs, Diags *diags);
