// Findings that a project has accepted for now, so that only new ones fail. The file is sorted
// text that survives edits to the sources, since it names no file or line:
//
//     cleave findings 1
//     duplicate-state config settings()::instance
//     missing-export gpu_host round_to_block
#pragma once

#include "check/finding.h"

// The finding's line: its code, image and demangled name.
const char *baseline_entry(Arena *arena, const Finding *finding);

// Appends the entries of a baseline's text. `path` names it in errors.
bool baseline_parse(Arena *arena, const char *path, const char *text, Strings *entries,
                    Diags *diags);

// Takes the findings that the file lists out of `findings`.
bool baseline_apply(const char *path, Findings *findings, Diags *diags);

// Makes the file list the findings; if any check was skipped, it only adds to the list. Refuses to
// replace a file that is no baseline.
bool baseline_update(const char *path, const Findings *findings, Diags *diags);
