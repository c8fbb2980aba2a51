// The ways to read a project. A new one is a reader that fills in a Build, and a row in
// front_end.c.
#pragma once

#include "cli/arguments.h"
#include "import/build.h"
#include "model/repair.h"

typedef struct Workspace Workspace;

typedef struct {
    Flag flag;                  // selects it, and names what to read; the default has none
    const Flag *const *options; // the flags that only some front ends take
    // NULL after reporting what was wrong.
    Model *(*load)(Workspace *workspace);
    // For an existing build, the reader that `load` calls.
    bool (*read)(Build *build);
    // Brings the objects of `images` up to date. NULL if they are read as they are.
    Status (*refresh)(Workspace *workspace, Images images);
    RepairWording *word_repair; // may be NULL
    bool declares_splits; // the build says which links are split; otherwise their outputs tell
} FrontEnd;

// The one that the command line selects.
const FrontEnd *front_end_chosen(const Invocation *invocation);

// Refuses the flags that belong to other front ends.
bool front_end_check_flags(const Invocation *invocation);

// Appends the flags and options of all but the default.
void front_end_add_flags(Arena *arena, Flags *flags);
