// The hashes by which Ninja's log remembers commands.
#pragma once

#include <stdint.h>

typedef uint64_t NinjaHash(const char *command);

// The one that a log with this text uses. NULL for an unknown version.
NinjaHash *ninja_hash_for_log(const char *log);
