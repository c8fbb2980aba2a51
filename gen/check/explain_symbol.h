// Who defines and who uses a symbol, for `cleave explain`.
#pragma once

#include "base/buffer.h"
#include "graph/graph.h"

// `query` is a name pattern; failing that, a C++ name without its scopes. False if nothing matches,
// and `*nearest` is then a name that it may have been meant for, or NULL.
bool explain_symbol(const Graph *graph, const char *query, unsigned jobs, Buffer *out,
                    const char **nearest);
