// Planning again into a file that holds a plan. Only what the plan decides is rewritten: which
// files each part takes, and which of the others it needs. All else stays as the user left it.
#pragma once

#include "base/buffer.h"
#include "plan/lua_outline.h"
#include "plan/plan.h"

// Each of the request's homes is a part of the outline. Returns the names of the parts that are
// gone and had settings or comments, and so stay as comments.
Strings plan_update_lua(Buffer *out, const LuaOutline *old, const PlanRequest *request,
                        const Plan *plan);

// The parts that a CMake plan lists, and in `homes` the part of each member, or NULL. There are
// none if the text is no such plan.
Strings plan_read_cmake(Arena *arena, const char *text, const PlanRequest *request,
                        const char **homes);

// `old` is NULL for a new plan.
void plan_update_cmake(Buffer *out, const char *old, const PlanRequest *request, const Plan *plan);
