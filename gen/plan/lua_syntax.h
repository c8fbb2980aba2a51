// The pieces of a Lua plan, for printing one and for updating one.
#pragma once

#include "plan/patterns.h"

#define LUA_HEADING "-- From `cleave plan`: "

Strings lua_quote_all(Arena *arena, Strings texts);

// `key = { a, b }`, as it stands in a part, without a comma. The items are Lua expressions.
const char *lua_list_field(Arena *arena, const char *key, Strings items);

// The same for `match`. `more` are expressions to list as well.
const char *lua_match_field(Arena *arena, PartPatterns patterns, Strings more);

// A whole part with its comma, as it stands in the list.
const char *lua_part(Arena *arena, const PlanRequest *request, const PlanPart *part,
                     PartPatterns patterns, bool takes_rest);
