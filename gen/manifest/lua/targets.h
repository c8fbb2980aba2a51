// Reading a library, module or executable.
#pragma once

#include "manifest/lua/files.h"

// Adds the target whose table is on top of the Lua stack.
void targets_read(Interpreter *interpreter, const Map *products, Spec *spec);

// Reads `include_dirs`, `deps` and the rest from the table on top of the Lua stack.
Usage targets_read_usage(const CallReader *scope);

// The `budget` of the table on top of the stack.
Budget targets_read_budget(lua_State *lua);
