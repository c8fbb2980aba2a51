// Each marked part pulls in its own copy of what it needs from a static library. That does no harm
// unless the copy has state or an initialiser, or calls back into the library.
#pragma once

#include "plan/plan.h"

// Binds the members that would pull in such an object, at any remove.
void pulled_bind(Arena *arena, const PlanRequest *request, const Graph *merged, MemberUses *bonds);
