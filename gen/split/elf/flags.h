// Which of the links of a split each word of the user's command is for.
#pragma once

#include "split/merged_link.h"

typedef enum {
    FOR_STUB = 1 << 0,
    FOR_PROBE = 1 << 1, // the link that shows what the merged library would export
    FOR_UMBRELLA = 1 << 2,
    FOR_PART = 1 << 3,
} LinkPurpose;

// Refuses a flag whose meaning for a library of several files is not known.
bool flags_check(const MergedLink *link, Diags *diags);

// The command for one purpose, with no output. `first` goes before all the user's arguments, and
// `objects` where the first of the user's objects stood.
Strings flags_command(Arena *arena, const MergedLink *link, LinkPurpose purpose, Strings first,
                      Strings objects);

// Whether some flag may keep a visible symbol from being a plain export.
bool flags_shape_exports(const MergedLink *link);

// Where the user wants the linker's map, or NULL.
const char *flags_map_file(Arena *arena, const MergedLink *link);
