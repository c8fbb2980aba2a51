// What the passes of an audit share.
#pragma once

#include "check/finding.h"
#include "loader/load.h"

typedef struct {
    Arena *arena;
    Findings *findings;
    Buffer *summary;
    Binaries given;
    bool unused;
    VEC(Load *) loads; // one for each linked file that was given
} Auditor;

// The root's imports and dependencies.
void audit_imports(const Auditor *auditor, Load *load);

// Names that two of the load's images export.
void audit_duplicates(const Auditor *auditor, const Load *load);

// Weak exports, weak imports and kernel stubs that the loader will bind wrongly.
void audit_overrides(const Auditor *auditor, Load *load);

// What goes wrong when the root is loaded, although every name is found.
void audit_load_time(const Auditor *auditor, Load *load);

// The given archives and objects that could be linked with `first`, which is the first of them.
void audit_archives(const Auditor *auditor, const Binary *first);
