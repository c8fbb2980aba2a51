// Following a plan that exists, in place of a search.
#pragma once

#include "plan/problem.h"

// Sets the goal's number of parts, which leaves out those that would be empty.
Split given_split(Arena *arena, const Linkage *linkage, const Hypergraph *graph, Goal *goal);
