// Many files cut nothing wherever they go, and a search leaves them anywhere. Returning them to the
// rest of their folder or archive makes a plan that people can read, in far fewer patterns.
#pragma once

#include "plan/problem.h"

// `split` meets `goal`, and afterwards still does, at no greater cost.
void tidy_split(const PlanRequest *request, const Linkage *linkage, const Hypergraph *graph,
                const Goal *goal, Split *split);
