// GNU ld version scripts, as far as they decide what a library exports.
#pragma once

#include "base/bytes.h"
#include "base/diag.h"
#include "base/map.h"

typedef struct {
    const char *text, *spelling; // without and with any quotes
    const char *version;         // NULL in an anonymous node
    const char *language;        // of the `extern` block that it is in, or NULL
    enum { RULE_ALL, RULE_PATTERN, RULE_LITERAL } rank;
    bool is_local;
    bool is_readable; // matches the demangled name
} VersionRule;

typedef struct {
    const char *name; // as spelled, like the parents; "" if it is anonymous
    VEC(VersionRule *) rules;
    Strings parents;
} VersionNode;

typedef struct {
    VEC(VersionNode) nodes;
    Map literals[2]; // to rules, for mangled and for readable names
    VEC(VersionRule *) patterns;
    bool has_readable;
} VersionScript;

// NULL after an error.
const VersionScript *version_script_read(Arena *arena, const char *path, Diags *diags);

// Adds a file's nodes to a script, which may start zeroed: a link takes several as one.
bool version_script_add(Arena *arena, const char *path, VersionScript *script, Diags *diags);

bool version_script_add_text(Arena *arena, const char *path, Bytes text, VersionScript *script,
                             Diags *diags);

// The same for one name or pattern of a Mach-O export list.
void version_script_add_rule(Arena *arena, VersionScript *script, const char *text, bool is_local);

// Whether the script makes this mangled name local.
bool version_script_hides(const VersionScript *script, const char *name);

// The version that the script gives the name; NULL if it gives none, or hides it.
const char *version_script_version(const VersionScript *script, const char *name);
