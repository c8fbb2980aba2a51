// Two changes that Ninja cannot see: a new header that hides one in use, and a file that an older
// one replaces, as `mv`, `tar` and package managers may leave it.
#pragma once

#include "model/model.h"

// Removes the objects that such changes have made stale, so that Ninja makes them again.
bool shadows_evict(Arena *arena, const Model *model, Diags *diags);
