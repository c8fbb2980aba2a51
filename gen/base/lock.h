// An exclusive lock between processes. It ends with the process that holds it.
#pragma once

#include "base/diag.h"

// A zeroed Lock is not held.
typedef struct {
    bool is_open;
    int descriptor;
} Lock;

// Creates the file if need be. If another process has the lock, prints the line `notice` and waits.
bool lock_take(Lock *lock, const char *path, const char *notice, Diags *diags);

void lock_release(Lock *lock);
