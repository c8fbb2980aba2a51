// What decides whether a part must be linked again, whatever its format.
#pragma once

#include "split/job.h"

// These add to a hash. `text` may be NULL.
void signature_add(uint64_t *signature, const void *data, size_t size);
void signature_add_text(uint64_t *signature, const char *text);
void signature_add_number(uint64_t *signature, uint64_t number);

// A hash of all that goes into every part: the flags, the files that they name, and the outside
// libraries. `written` are the files that flags name for the linker to write.
uint64_t signature_of_link(const Job *job, Strings written);
