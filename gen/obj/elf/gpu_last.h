// The files that make a linker put GPU code after everything else.
#pragma once

#include "base/buffer.h"

// A linker script, for GNU ld and lld.
void gpu_last_write_script(Buffer *out);

// An object for gold on x86-64, which must come before the others.
void gpu_last_write_object(Buffer *out);
