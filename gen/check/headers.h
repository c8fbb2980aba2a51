// The checks that read declarations, since what they look for leaves no trace in an object.
#pragma once

#include "check/finding.h"

// Adds `inline-leak` and `wrong-api-macro`, then gives each finding about a symbol its declaration.
// Call it after the checks on objects. What could not be read goes into `findings->skipped`.
void check_headers(const Graph *graph, unsigned jobs, Findings *findings);

// Where each of `names` is declared; NOWHERE for one that is not, and without libclang.
Place *check_locate(Arena *arena, const Graph *graph, const Name *const *names, size_t count,
                    unsigned jobs);
