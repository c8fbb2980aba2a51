// Windows DLLs and programs.
#pragma once

#include "obj/reading.h"

bool pe_detect(Bytes bytes);
bool pe_read(const Reading *reading);
