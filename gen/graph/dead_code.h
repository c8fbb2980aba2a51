// A linker that drops dead code, under --gc-sections or LTO, forgives what only that code uses.
// Symbol tables do not show which code is dead, so the linker itself is asked.
#pragma once

#include "graph/graph.h"

// Makes optional each of the node's unsatisfied imports that its link would forgive. It links only
// if there is such an import, and changes nothing if the linker's answer is unclear.
void dead_code_forgive(const Model *model, Node *node);
