// What decides whether a part must be linked again, whatever its format.
#pragma once

#include "split/job.h"

// These add to a hash. `text` may be NULL.
void signature_add(uint64_t *signature, const void *data, size_t size);
void signature_add_text(uint64_t *signature, const char *text);
void signature_add_number(uint64_t *signature, uint64_t number);

// A hash of the command, less the inputs that are known to be carried, and of the files that its
// flags name. `written` are those that are for the linker to write.
uint64_t signature_of_command(const MergedLink *link, Strings written);

// A hash of all that goes into every part: that, and the outside libraries.
uint64_t signature_of_link(const Job *job, Strings written);
