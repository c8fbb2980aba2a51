// The folders in which a loader finds libraries unasked, so that no run path need lead to them.
//
// Those that only /etc/ld.so.conf names, such as /usr/local/lib, do not count. The loader finds
// nothing new there until someone runs ldconfig, and a program must work once it is installed.
#pragma once

#include "base/text.h"

// Globs for the folders. `runs_here` is false for files that are staged or cross-compiled.
Strings system_folders(Arena *arena, bool runs_here);
