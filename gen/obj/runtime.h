// What the names of the C and C++ runtimes say about their effects.
#pragma once

#include <stdbool.h>

// Whether using the name changes nothing but the objects that it is given. False if in doubt.
bool runtime_is_inert(const char *name);
