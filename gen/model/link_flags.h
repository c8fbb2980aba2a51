// The linker flags that change which symbols a link needs, has or exports.
#pragma once

#include "base/text.h"

typedef struct {
    Strings required; // -u: pulled from archives although no object names them
    Strings assigned; // --defsym
    Strings excused;  // may stay undefined: --ignore-unresolved-symbol, and Mach-O's -U
    Strings wrapped;  // --wrap
    Strings excluded; // --exclude-libs: the file names of archives, or ALL
    Strings version_scripts;
    bool allows_undefined, forbids_undefined; // neither, if it is left to the linker's default
    bool allows_duplicates;
    bool exports_all;  // --export-all-symbols: MinGW exports even what is not marked
    bool excludes_all; // --exclude-all-symbols: MinGW exports only what is marked
    bool symbolic;     // -Bsymbolic: a library binds to its own exports
    bool looks_back;   // not a GNU linker: the first archive that offers a name always gives it
} LinkFlags;

// `command` is a compiler driver's.
LinkFlags link_flags_parse(Arena *arena, Strings command);

// The name that a reference to `name` binds to, which only --wrap changes.
const char *link_flags_redirect(Arena *arena, const LinkFlags *flags, const char *name);
