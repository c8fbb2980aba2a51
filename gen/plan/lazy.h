// Deciding what the lazy parts hold. That comes before the search, which puts nothing else in them.
#pragma once

#include "plan/linkage.h"

// Whether each lazy part is one that a pin or a home names.
bool lazy_parts_are_known(const PlanRequest *request);

// Makes the plan's parts the request's given ones.
void lazy_adopt(Arena *arena, const Plan *plan, PlanRequest *request);

// Pins each member that a lazy part must have, in a copy of the request's members.
Linkage lazy_close(Arena *arena, PlanRequest *request);

// Records in a plan that fits the data that others need of its lazy parts, and the initialisers
// that they delay unasked.
void lazy_review(Arena *arena, const PlanRequest *asked, const PlanRequest *closed,
                 const Linkage *linkage, Plan *plan);
