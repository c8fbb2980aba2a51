// Files written from what a linked library exports.
#pragma once

#include "base/buffer.h"
#include "obj/object.h"

// All that a link against the library depends on: names, versions, kinds and the sizes of data,
// and the imports that it may look to its dependents for.
void interface_write(Buffer *out, const Object *library, bool may_be_unresolved);

// A program exports a name only if some library on its link line defines or needs it. An import
// that is bound to a version or a library has its definition already.
bool interface_has_import(const char *name, bool is_bound, bool is_weak, bool may_be_unresolved);

// A .def file for the DLL `name`, which forwards the exports of `libraries`, but of their anchors
// only `anchors`. Returns how many those are; the file has as many as one DLL can hold.
size_t interface_write_forwarders(Buffer *out, const char *name, Objects libraries,
                                  Strings anchors);

// Whether a library has initialisers, or loads one that has. `out`.rsp lists the summaries of what
// it holds, and the .load files of what it links.
bool interface_registers(Arena *arena, const char *out, Diags *diags);
