// Taking a linked library's initialisers from the loader, so that its own code can call them later.
#pragma once

#include "base/diag.h"

// It holds three words: a function, and room for the list's distance from there and for its size.
#define DEFERRAL_SECTION ".cleave.start"

// Fills that room, and makes the function the only initialiser that the loader knows. The file may
// be huge, so it is changed in place.
bool deferral_apply(const char *path, Diags *diags);
