#pragma once

#include "base/output.h"
#include "base/tree.h"
#include "manifest/spec.h"

// Adds build.ninja to the batch, last, after the small files that it reads. It regenerates when one
// of `inputs` changes, or a file already in the batch goes missing. `cleave` is this binary.
void build_file_write(Batch *batch, const Spec *spec, Watches inputs, const char *cleave);

// The text of a Ninja file that builds `roots` after checking only what they need.
const char *build_file_goal(Arena *arena, const Model *model, Images roots);
