// A change to a project's build files. A check says what must change, and the front end that read
// those files says how to write it.
#pragma once

#include "model/model.h"

typedef enum {
    REPAIR_NONE,
    REPAIR_ADD_DEPENDENCY,    // `image` must link `provider`
    REPAIR_PASS_ON,           // whatever links `image` must link `provider` too
    REPAIR_ADD_DEFINITION,    // `image` lacks a source or an outside library
    REPAIR_MOVE_DEFINITION,   // `image` uses a name of `provider`, which nothing can link
    REPAIR_KEEP,              // `image` must be linked even though nothing names it
    REPAIR_LIST_EXPORT,       // the symbol must join the export list of `image`
    REPAIR_UNLIST_EXPORT,     // it must leave that list, or be defined
    REPAIR_SUPPRESSION,       // a suppression must go, or name another symbol
    REPAIR_EXPORT_TO_MODULES, // `image`, a program, must export its names
} RepairKind;

typedef struct {
    RepairKind kind;
    const Image *image, *provider;
} Repair;

// A repair in the syntax of one front end. NULL where general words will do.
typedef const char *RepairWording(Arena *arena, Repair repair);
