// What the user says of an existing build, in .cleave.lua or with flags, in place of guesses.
#pragma once

#include "model/model.h"

// It lies in the source folder.
#define OVERRIDES_FILE ".cleave.lua"

// Globs are relative to the source folder.
typedef struct {
    const char *target;
    Place place;        // NOWHERE for a flag
    const char *origin; // opens a message: `--api x=X_API`, or `target "x"`
    const char *api;    // or NULL
    bool sets_headers;  // or else `headers` are added to those that it has
    Strings headers, exclude;
    Budget budget;
} TargetOverride;

typedef struct {
    VEC(TargetOverride) targets; // the later wins
    VEC(Suppression) suppressions;
} Overrides;
