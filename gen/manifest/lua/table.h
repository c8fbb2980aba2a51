// Reading the plain tables that lua/ hands over. The schema has checked them, so a field is of its
// type or absent. Each function reads the table on top of the stack and leaves the stack as it was.
#pragma once

#include <lua.h>

#include "base/diag.h"

// NULL, empty, false or 0 if the field is absent. Strings are copied, and outlast the state.
const char *table_text(lua_State *lua, const char *key);
Strings table_strings(lua_State *lua, const char *key);
bool table_flag(lua_State *lua, const char *key);
uint64_t table_number(lua_State *lua, const char *key);
Place table_place(lua_State *lua);

// LUA_TNIL, LUA_TSTRING and so on.
int table_type(lua_State *lua, const char *key);
bool table_is_false(lua_State *lua, const char *key);

// Pushes the field, if it is there. Undo that with lua_pop.
bool table_enter(lua_State *lua, const char *key);

// Puts each item of a list on top of the stack in turn:
//
//     for (Cursor item = table_items(lua, "parts"); table_next(&item);)
typedef struct {
    lua_State *lua;
    int list; // its place on the stack
    size_t index, count;
} Cursor;

Cursor table_items(lua_State *lua, const char *key);
bool table_next(Cursor *cursor);

// The strings of the list at `index` on the stack, and the reverse.
Strings table_list_at(lua_State *lua, Arena *arena, int index);
void table_push_list(lua_State *lua, Strings strings);
