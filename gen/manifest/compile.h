// Working out how each source compiles.
#pragma once

#include "manifest/spec.h"

// Adds each input to the image of its part, with the command that compiles it.
void compile_plan(Arena *arena, Spec *spec, Diags *diags);

// The user's flags that choose the machine, which even cleave's own files must follow.
Strings compile_machine_flags(Arena *arena, const Spec *spec);
