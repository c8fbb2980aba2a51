// The Lua front end: a manifest in, declarations out.
#pragma once

#include "base/tree.h"
#include "manifest/spec.h"

typedef struct {
    const char *source_dir, *build_dir; // absolute; the first is the current folder
    Settings *settings;                 // gains the variables that the manifest reads
    Strings finding_codes;              // what `suppress` accepts
    Watches *inputs;                    // gains each file and folder that was read
} ScriptRequest;

// Runs cleave.lua. Returns what it declares, even if there were mistakes in that, or NULL if it
// could not run to its end.
Spec *script_run(Arena *arena, ScriptRequest request, Diags *diags);

// The manifest language as "markdown" or as LuaLS "annotations".
const char *script_reference(Arena *arena, const char *form, Strings finding_codes, Diags *diags);
