// Keeping the parts with an umbrella that another tool has copied, and perhaps edited or stripped.
#pragma once

#include "split/part_note.h"

// Returns the parts that must go beside `copy`, and removes any others that are there. Does neither
// if that is another library of the same name. A library that is not split has no parts.
Strings copy_prepare(Arena *arena, const char *built, const char *copy);

// The parts beside this file that it loads: none if it has since been linked whole.
PartNotes copy_find_parts(Arena *arena, const char *umbrella);
