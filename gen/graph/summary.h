// The symbols of many objects in one file, so that an edit costs the rescan of one image.
#pragma once

#include "base/codec.h"
#include "obj/object.h"

// Codes what matters to a link, which leaves out what only a loader reads.
void summary_code(Codec *codec, Objects *objects);

// Writes the file only if its bytes would differ.
bool summary_write(const char *path, Objects objects, Diags *diags);

// Makes the file hold the objects at `object_paths`, reading only those that changed since it was
// written. `reader` is this program's file: a new one may see more in the same objects.
bool summary_update(const char *path, Strings object_paths, const char *reader, Diags *diags);

// Gives the objects in the order that they were written: for an image, that of its sources.
// They point into the file, which stays mapped until `arena` is freed.
bool summary_read(Arena *arena, const char *path, Objects *objects, Diags *diags);
