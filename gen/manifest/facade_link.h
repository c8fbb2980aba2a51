// Working out how each umbrella and forwarder links.
#pragma once

#include "manifest/spec.h"

// Gives a command to each facade that is linked. The files must have their names already.
void facade_link_plan(Arena *arena, const Spec *spec);
