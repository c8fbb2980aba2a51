// What the user says of an existing build, in place of cleave's guesses.
#pragma once

#include "base/text.h"

typedef struct {
    Strings apis;    // TARGET=MACRO
    Strings headers; // TARGET=GLOB, relative to the source folder
} ImportOverrides;
