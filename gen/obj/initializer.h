// Telling a file that runs code of its own at load time from one that only includes <iostream>.
#pragma once

#include "obj/layout.h"

bool initializer_find(Layout *layout);
