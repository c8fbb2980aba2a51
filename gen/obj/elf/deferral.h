// Taking a linked library's initialisers and finalisers from the loader, so that its own code can
// call them when it likes.
#pragma once

#include "base/diag.h"

// It holds three words for each of the two lists: a function, and room for the list's distance from
// there and for its size.
#define DEFERRAL_SECTION ".cleave.start"

// Fills that room, and makes each function the only one of its list that the loader knows. The file
// may be huge, so it is changed in place.
bool deferral_apply(const char *path, Diags *diags);
