// The files that make a linker put GPU code after everything else.
#pragma once

#include "base/buffer.h"

// A linker script, for GNU ld and lld.
void gpu_last_write_script(Buffer *out);

// An object for gold on x86-64, which must come before the others.
void gpu_last_write_object(Buffer *out);

// For gold on AArch64: the same, if the link also gives each GPU section an address, and the
// highest to .nv_fatbin. The GPU code then comes before all else.
void gpu_first_write_object(Buffer *out);
