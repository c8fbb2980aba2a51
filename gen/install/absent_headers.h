// A public header is of no use to outsiders if it includes one that is not installed with it.
#pragma once

#include "install/contents.h"

// Call it once all the headers and data files are among the contents.
void absent_headers_warn(const Contents *contents, const Model *model);
