// Clang's LTO objects, for any platform.
#pragma once

#include "obj/reading.h"

bool bitcode_detect(Bytes bytes);
bool bitcode_read(const Reading *reading);
