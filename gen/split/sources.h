// A link command may name sources. The driver is asked what it would run for them, so that they
// compile as in the merged link, and such files as a .d or a .gcno keep their names.
#pragma once

#include "base/status.h"
#include "split/merged_link.h"

// Compiles them, and makes this a link of their objects, which last until `lifetime` is freed.
// Leaves the link alone if it has no sources, or if its driver will not say.
Status sources_compile(Arena *arena, Arena *lifetime, MergedLink *link, Diags *diags);
