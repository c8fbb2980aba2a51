// libdw reads only ELF. In a COFF or Mach-O object, DWARF's offsets need no relocation, so its
// sections can be put in an ELF file as they are.
#pragma once

#include "base/arena.h"
#include "base/bytes.h"

// Empty if the bytes are no such object, or hold no DWARF.
Bytes dwarf_wrap(Arena *arena, Bytes object);
