#pragma once

#include <stddef.h>

// Written by cleave. It defines a macro for each part, the same whether split or merged.
#include "greet_export.h"

// Writes a greeting as snprintf would, and returns its length.
GREET_TEXT_API int greet(char *out, size_t size, const char *name);
