// GNU ld version scripts, as far as they decide what a library exports.
#pragma once

#include "base/bytes.h"
#include "base/diag.h"

typedef struct VersionScript VersionScript;

// NULL after an error.
const VersionScript *version_script_read(Arena *arena, const char *path, Diags *diags);
const VersionScript *version_script_parse(Arena *arena, const char *path, Bytes text, Diags *diags);

// Whether the script makes this mangled name local.
bool version_script_hides(const VersionScript *script, const char *name);

// The version that the script gives the name; NULL if it gives none, or hides it.
const char *version_script_version(const VersionScript *script, const char *name);
