// Writing a new object for a machine of any word size and byte order. Only obj/ includes this.
#pragma once

#include "obj/elf/editor.h"
#include "obj/elf/placeholder.h"

// The object has symbols and plain sections, but no relocations. Its notes are left empty.
void elf_write_foreign(const ElfEditor *editor, ElfEncoding encoding, Buffer *out);
