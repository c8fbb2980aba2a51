// The manifest's `suppress` calls.
#pragma once

#include "check/finding.h"

// Takes out the findings that are suppressed, and settles the rest. A suppression that matches
// nothing is stale if its code was `searched` for everywhere. False if one names no known code.
bool suppressions_apply(const Model *model, CodeSet searched, Findings *findings, Diags *diags);
