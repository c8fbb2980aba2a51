// Module-definition (.def) files, as far as they say what a DLL exports:
//
//     EXPORTS
//         open @3             ; an export, which some object must define
//         old_open = open     ; a second name
//         close = other.close ; a forwarder
#pragma once

#include "obj/object.h"

// Appends a reference for each plain export, and a definition for each other, all marked as
// exported. The linker is left to refuse what is malformed.
void def_file_parse(Arena *arena, const char *text, Object *object);
