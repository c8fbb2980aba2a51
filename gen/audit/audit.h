// Checking built files as they are, with no manifest. Nothing is run or loaded: files are only
// read.
#pragma once

#include "check/finding.h"

typedef struct {
    Strings paths;
    bool unused; // also note needless dependencies
} AuditOptions;

// Adds the findings, and a line for each file to `summary`. Returns how many files were audited,
// or 0 if one could not be read.
size_t audit_run(AuditOptions options, Findings *findings, Buffer *summary, Diags *diags);
