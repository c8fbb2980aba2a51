// Shared libraries that are loaded only when needed. None is ever unloaded.
#pragma once

#include "base/text.h"

typedef struct Plugin Plugin;

// NULL on failure, and `*reason` says why.
Plugin *plugin_load(Arena *arena, const char *path, const char **reason);

// A function's address, or NULL.
void *plugin_find(Plugin *plugin, const char *name);

// The real path of the file that such an address lies in, or NULL.
const char *plugin_path_of(Arena *arena, const void *address);
