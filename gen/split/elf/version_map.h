// The version script that gives a file the versions of an interface.
#pragma once

#include "graph/graph.h"
#include "obj/elf/placeholder.h"

// The names that linkers and start files give every library, and a version script may hide.
#define LINKER_MADE_NAMES STRINGS("_end", "_edata", "__bss_start", "_init", "_fini")

// `made` are names that the linker may define. Each gets the version that it has in the interface,
// and is hidden if that lacks it. Appends nothing if no script is needed.
void version_map_write(Buffer *out, const ElfInterface *interface, Strings made, LinkerKind linker);
