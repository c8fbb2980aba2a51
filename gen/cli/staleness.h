// Changes that Ninja cannot see: a new header that hides one in use or that __has_include asks
// about, and a file that an older one replaces, as `mv`, `cp -p`, `tar` and package managers may
// leave it.
#pragma once

#include "base/map.h"
#include "model/model.h"

typedef struct {
    Map arrivals;         // a file name, to the paths of the new headers that have it
    Map added_or_removed; // a set of the names of headers
    Map backdated;        // the path of a file that Ninja may take for old, to when it changed
} FileChanges;

// Removes the outputs that the changes have made stale, so that Ninja makes them again.
void staleness_remove(const Model *model, const FileChanges *found);
