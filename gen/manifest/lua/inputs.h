// What a target is made from: its `sources`, `objects` and `headers`.
#pragma once

#include "manifest/lua/files.h"

// Reads them from the table on top of the Lua stack. `uncompiled` gains the headers among
// `sources`.
void inputs_read(const CallReader *scope, Target *target, TargetSpec *declared,
                 Strings *uncompiled);

// Records that the target needs `file`, if a generator makes it.
void inputs_note_generator(Arena *arena, TargetSpec *declared, const ListedFile *file);
