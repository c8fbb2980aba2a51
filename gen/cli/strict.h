#pragma once

#include "cli/verdict.h"
#include "cli/workspace.h"

// As workspace_build, but under --strict a warning anywhere in the project stops every link.
Status strict_build(Workspace *workspace, Strings targets);
