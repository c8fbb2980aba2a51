// Working out how each source compiles.
#pragma once

#include "manifest/usage.h"

// Adds each of the target's inputs to the image of its part, `owners` having one for each.
void compile_target(Arena *arena, Walker *walker, Target *target, Parts owners, Diags *diags);

// The user's flags that choose the machine, which even cleave's own files must follow.
Strings compile_machine_flags(Arena *arena, const Spec *spec);

// For the C files that cleave writes: plain objects that any consumer can link.
const Compile *compile_for_support(Arena *arena, const Spec *spec);
