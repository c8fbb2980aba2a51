// The loader finds a part by its name, and may find another build's: an installed one through
// LD_LIBRARY_PATH, or one that another library of the same name has loaded. So each part defines a
// symbol version that holds its signature, and the umbrella needs those versions. The loader then
// refuses a mixture before any code runs, and names the file. Linkers ignore them.
#pragma once

#include <inttypes.h>

#include "split/elf/library.h"

#define SEAL_SIGNATURE_FORMAT "%016" PRIx64

// Adds the part's seal to what it exports, and a blank one to its stub, for the umbrella to link
// to.
void seal_part(ElfLibrary *library, size_t part);

// Takes the parts' seals out of the umbrella's own versions, and makes it want the blank ones.
void seal_umbrella_interface(const ElfLibrary *library, ElfInterface *interface);

// Writes a copy of a linked umbrella that wants the parts as they are now. So an edit that changes
// no export costs no link of it.
bool seal_umbrella(const ElfLibrary *library, const char *linked, const char *copy);
