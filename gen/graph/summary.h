// The symbols of many objects in one file, so that an edit costs the rescan of one image.
#pragma once

#include "obj/object.h"

// Writes the file only if its bytes would differ.
bool summary_write(const char *path, Objects objects, Diags *diags);

// Appends the objects in the order that they were written: for an image, that of its sources.
// They point into the file, which stays mapped until `arena` is freed.
bool summary_read(Arena *arena, const char *path, Objects *objects, Diags *diags);
