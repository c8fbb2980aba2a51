// Finding a build folder and its project, taking it for ourselves, and settling its settings.
#pragma once

#include "base/lock.h"
#include "cli/command.h"
#include "manifest/settings.h"

typedef struct {
    const char *source_dir, *build_dir; // absolute
    Settings settings;                  // those remembered, with this command line's laid over them
    bool settings_changed;
    Lock lock; // not held if the cleave that started this one holds it
} BuildFolder;

// Creates the folder if need be, and waits for any other command in it. If there is no manifest
// here, the project is the one that the folder remembers.
bool build_folder_open(Invocation *invocation, const char *path, BuildFolder *folder);

// The environment entry by which the steps that Ninja runs know that we hold the lock.
const char *build_folder_lock_variable(Arena *arena, const BuildFolder *folder);

// Ninja hides a step's exit status, so a step that ends in STATUS_TROUBLE leaves a mark, and the
// command that ran Ninja takes it.
void build_folder_mark_trouble(void);
bool build_folder_take_trouble(Arena *arena, const BuildFolder *folder);
