// The rules for the flags of ELF linkers.
#pragma once

#include "split/flag_rules.h"

// Refuses a flag whose meaning for a library of several files is not known, and a library beside
// the output that would be loaded in place of one that the link uses.
bool flags_check(const MergedLink *link, Diags *diags);

// The command for one purpose, with no output. `first` goes before all the user's arguments, and
// `objects` where the first of the user's objects stood.
Strings flags_command(Arena *arena, const MergedLink *link, LinkPurpose purpose, Strings first,
                      Strings objects);

// Whether some flag may keep a visible symbol from being a plain export.
bool flags_shape_exports(const MergedLink *link);

// Where the user wants the linker's map, or NULL.
const char *flags_map_file(Arena *arena, const MergedLink *link);
