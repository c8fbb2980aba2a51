// The names of the files that a target builds.
#pragma once

#include "manifest/spec.h"

// Gives each image its file, and each shared library its facades. Reports any file that two targets
// would both write.
void artifacts_name(Arena *arena, Spec *spec, Diags *diags);

// Every file that the target builds in bin/ and lib/.
Strings artifacts_files(Arena *arena, const Spec *spec, const Target *target);
