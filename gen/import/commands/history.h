// The commands of a build, over all the times that it was recorded, and which of them still count.
#pragma once

#include "import/commands/database.h"

typedef struct Event Event;

typedef struct {
    Arena *arena;
    VEC(Event *) events; // in the order that they ran
    Map linked;          // a set: the names of the files that new links have taken
} History;

// `is_new` is for a command that is about to run, and not from an earlier recording.
void history_add(History *history, DatabaseEntry entry, Action action, bool is_new);

// Drops what later commands have replaced, and what is no part of the build.
Database history_settle(History *history, bool build_succeeded);

// Gives a name of its own to each object that a later action overwrites, in the action that makes
// it and in those that take it. No file has that name.
void history_rename_overwritten(Arena *arena, Actions actions);

// The name that the build gave such an object; any other path as it is.
const char *history_original_name(Arena *arena, const char *object);
