// Which members must share a part, because apart they would behave unlike the merged library. Under
// a marked boundary, `check` reports the same things between parts that were chosen by hand.
#pragma once

#include "plan/symbol_table.h"

// Each of these binds its two members.
MemberUses hazards_find(Arena *arena, const PlanRequest *request, const SymbolTable *table);
