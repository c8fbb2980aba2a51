// An executable with `internals` is built as if it were one more source of that library: with the
// library's private settings, and linked with its objects. So it reaches what the library hides.
#pragma once

#include "manifest/spec.h"

// NULL if the target has no `internals`.
const Target *internals_library(const Spec *spec, const Target *program);

// Once names are resolved and views planned.
void internals_share_settings(Arena *arena, const Spec *spec);

// Once every image has its own sources.
void internals_share_objects(Arena *arena, const Spec *spec);
