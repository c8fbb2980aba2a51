// What a part says of itself, in a note. So a split keeps no state but its own files.
#pragma once

#include "base/lists.h"
#include "split/merged_link.h"

typedef struct {
    uint64_t library;   // a hash of the name of the umbrella's file
    uint64_t plan;      // a hash of all that chose the plan
    uint64_t signature; // a hash of all that went into the file
    uint32_t index;     // among the parts
    const char *name;
    Numbers members;  // in link order
    const char *path; // where it was read from
    Strings keys;     // part_note_key of each member, for a reader that does not have the link
} PartNote;

typedef VEC(PartNote) PartNotes;

// A short word for a member, from its path in the link's folder or `libx.a(y.o)`.
const char *part_note_key(Arena *arena, const char *member);

const char *part_note_format(Arena *arena, const PartNote *record);

// False if the text, which may be NULL, is no record.
bool part_note_parse(Arena *arena, const char *text, PartNote *record);
