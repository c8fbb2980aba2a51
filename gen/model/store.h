// The model as a cache in the build folder, so that checks need not run the manifest again.
#pragma once

#include "base/output.h"
#include "model/model.h"

void store_write(Batch *batch, const char *path, Model *model);

// NULL if the file is absent or damaged, or another version of cleave wrote it.
Model *store_read(Arena *arena, const char *path);
