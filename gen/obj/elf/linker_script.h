// The small GNU ld scripts that stand in for system libraries, such as libc.so:
//
//     GROUP ( /lib/libc.so.6 libc_nonshared.a AS_NEEDED ( -lm ) )
#pragma once

#include "base/bytes.h"
#include "base/diag.h"

// What the SECTIONS commands of a link's scripts do. The sets have a bit for each GpuSection.
typedef struct {
    unsigned named;
    unsigned last;        // those that are put after all data
    bool replaces_layout; // they are not added to the linker's own
} ScriptSections;

typedef struct {
    Strings inputs;         // of INPUT and GROUP, in order: paths, or `-lNAME`
    Strings search_folders; // of SEARCH_DIR; a leading = stands for the sysroot
    Strings defined;        // the symbols that it assigns or provides
    Strings required;       // of EXTERN
    Strings versions;       // the text of each VERSION, which is a version script
    ScriptSections sections;
    bool lays_out; // it has a SECTIONS command
} LinkerScript;

// Other commands are passed over. Try object_detect first: anything else is taken for a script.
bool linker_script_parse(Arena *arena, const char *path, Bytes text, LinkerScript *script,
                         Diags *diags);
