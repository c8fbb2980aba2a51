// Files written from what a linked library exports.
#pragma once

#include "base/buffer.h"
#include "obj/object.h"

// All that a link against the library depends on: names, versions, kinds and the sizes of data,
// and the imports that it may look to its dependents for.
void interface_write(Buffer *out, const Object *library, bool may_be_unresolved);

// A .def file for the DLL `name`, which forwards each export of `libraries`. Returns how many those
// are; if they are too many for one DLL, the file forwards none.
size_t interface_write_forwarders(Buffer *out, const char *name, Objects libraries);
