// A skeleton stands for an object in a link that is made only to see what the linker takes. It has
// the object's symbols, and for contents just a number, its mark.
#pragma once

#include "base/buffer.h"
#include "base/lists.h"
#include "base/map.h"
#include "obj/object.h"

// Whether they can be written for the machine, which is named as in Object.
bool skeleton_suits(const char *arch);

// Appends one that has those of the object's symbols that are in `names`, a set. Returns the names
// that it defines, each with any @VERSION or @@VERSION.
Strings skeleton_write(Buffer *out, const char *arch, const Object *object, const Map *names,
                       uint32_t mark);

// The marks of the skeletons in a linked file, as the linker laid them out.
bool skeleton_read_marks(Arena *arena, const char *path, Numbers *marks, Diags *diags);
