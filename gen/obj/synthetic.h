// The names that compilers, sanitizers, profilers and linkers make up for their own bookkeeping.
#pragma once

#include <stdbool.h>

bool synthetic_name(const char *name);
