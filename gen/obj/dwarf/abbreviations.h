// The table of the kinds of entry that an object's DWARF uses. It needs no relocation, and reading
// it costs a small fraction of what libdw takes to open the file.
#pragma once

#include <stdbool.h>

#include "base/bytes.h"

// False only if the entries surely hold no struct, class or union. `table` is .debug_abbrev.
bool abbreviations_allow_records(Bytes table);
