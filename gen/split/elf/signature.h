// Hashes of all that goes into each file of a split, by which one that is up to date is known.
// They hold no dates, so the same input gives the same bytes.
#pragma once

#include "split/elf/library.h"

// Signs each part's record. Returns the hash of what all the files share.
uint64_t signature_sign_parts(const ElfLibrary *library);

// A member's bytes add this to its part's signature, so an edit can be taken out and put in.
uint64_t signature_of_content(uint32_t member, uint64_t content);

uint64_t signature_of_interface(uint64_t signature, const ElfInterface *interface);
