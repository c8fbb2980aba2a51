// The Lua front end: a manifest in, declarations out.
#pragma once

#include "base/process.h"
#include "base/tree.h"
#include "manifest/spec.h"

typedef struct {
    const char *source_dir, *build_dir; // absolute; the first is the current folder
    Settings *settings;                 // gains the variables that the manifest reads
    Strings finding_codes;              // what `suppress` accepts
    Watches *inputs;                    // gains each file and folder that was read
    Lookups *programs;                  // gains each program that was sought
} ScriptRequest;

// Runs cleave.lua. Returns what it declares, even if there were mistakes in that, or NULL if it
// could not run to its end.
Spec *script_run(Arena *arena, ScriptRequest request, Diags *diags);

typedef VEC(Strings) Rows;

// Calls `manual.write(form, rows)` in lua/manual.lua.
const char *script_manual(Arena *arena, const char *form, Rows rows, Strings finding_codes,
                          Diags *diags);
