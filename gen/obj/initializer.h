// Telling a file that runs code of its own at load time from one that only includes <iostream>.
#pragma once

#include "obj/layout.h"

// The answer is unknown if it depends on calls in code that we cannot decode.
typedef enum { INITIALIZER_NONE, INITIALIZER_REAL, INITIALIZER_UNKNOWN } Initializer;

Initializer initializer_find(Layout *layout);
