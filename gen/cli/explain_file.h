#pragma once

#include "cli/workspace.h"

// Tells where a source goes, and by which rule. False, with nothing written, if `path` is not one.
bool explain_file(Workspace *workspace, const char *path, Buffer *out);
