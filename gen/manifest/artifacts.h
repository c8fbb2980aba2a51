// The names of the files that a target builds.
#pragma once

#include "manifest/spec.h"

// Gives the target's images their files, and a shared library its facades.
void artifacts_name(Arena *arena, const Spec *spec, Target *target);

// Every file that the target builds in bin/ and lib/.
Strings artifacts_files(Arena *arena, const Spec *spec, const Target *target);

// Reports each file that two targets would both write.
void artifacts_check_collisions(Arena *arena, const Spec *spec, Diags *diags);

// Whether outsiders must be made to load one of these images.
bool artifacts_has_anchors(const Spec *spec, Images images);
