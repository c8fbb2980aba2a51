// In one file, initialisers run by priority and then in link order. Between marked parts, all that
// is promised is that a part starts after those that it needs.
#pragma once

#include "plan/symbol_table.h"

// Binds the members whose initialisers or finalisers must keep their order, unless references
// already keep it.
void start_order_bind(Arena *arena, const SymbolTable *table, MemberUses *bonds);
