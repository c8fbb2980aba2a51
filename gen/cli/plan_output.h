// The form that `cleave plan` gives its plan, and the file that -o names.
#pragma once

#include "cli/command.h"
#include "plan/alternatives.h"
#include "plan/lua_outline.h"

extern const Flag flag_plan_format, flag_plan_output;

typedef enum { PLAN_AS_TEXT, PLAN_AS_JSON, PLAN_AS_LUA, PLAN_AS_CMAKE } PlanFormat;

typedef struct {
    const Invocation *invocation;
    PlanFormat format;
    const char *path;   // NULL for standard output
    const char *old;    // the Lua or CMake plan that the file holds, or NULL
    LuaOutline outline; // of the file, if the format is Lua
} PlanOutput;

// Makes the parts that the file has the request's homes. False if the file must not be replaced.
// `model` is NULL for bare files.
bool plan_output_open(PlanOutput *output, const Invocation *invocation, const Model *model,
                      PlanRequest *request);

// A file is left as it is if nothing fits.
bool plan_output_write(const PlanOutput *output, const PlanRequest *request,
                       const Alternatives *found);
