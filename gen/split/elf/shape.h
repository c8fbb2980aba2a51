// An object's shape is all that dividing a library reads of it: what it defines and uses, and how.
// It leaves out the code itself and its size, so an edit within a function keeps it.
#pragma once

#include "obj/elf/rewrite.h"
#include "obj/object.h"

// A hash of it. `outline` is NULL for an archive's member that the link does not take.
uint64_t shape_hash(const Object *object, const Outline *outline);
