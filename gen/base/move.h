// Replacing several files as one step.
#pragma once

#include "base/diag.h"

// Moves the named files from one folder to another on the same disk, over their namesakes there.
// All move or none does, even if cleave is killed meanwhile. Only while there is one thread.
bool move_all(Arena *arena, Strings names, const char *from, const char *to, Diags *diags);
