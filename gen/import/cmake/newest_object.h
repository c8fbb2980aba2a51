// When a folder was last compiled into. Its own date does not tell: configuring writes there too.
#pragma once

#include "base/text.h"

// The time of the newest object at any depth, or 0 if there is none.
int64_t newest_object_time(Arena *arena, const char *folder);
