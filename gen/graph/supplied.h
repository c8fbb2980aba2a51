// Symbols that no object or library defines, and that a link has all the same.
#pragma once

#include <stdbool.h>

bool supplied_by_toolchain(const char *name);
