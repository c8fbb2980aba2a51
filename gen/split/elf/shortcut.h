// Dividing a large library takes longer than linking one of its parts, and after an edit that
// keeps each object's shape it would come out the same. So each PartLink is kept in a file
// beside the library, and after such an edit it is just run again. That gives the bytes that the
// long way would. Losing the file costs only time.
#pragma once

#include "split/elf/library.h"
#include "split/elf/part_link.h"

// Adds a step that writes the file, if that would save time. `links` are by part, and `stubs` are
// the linked files that those need.
bool shortcut_add_step(const ElfLibrary *library, PartLink *links, Strings stubs,
                       const char *umbrella_note, Steps *steps);

// Fills in the job's parts, and links those that are out of date. Any other status than STATUS_OK
// means that the long way is needed.
Status shortcut_take(Job *job);
