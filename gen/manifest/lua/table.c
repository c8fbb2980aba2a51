#include "manifest/lua/table.h"

#include "manifest/lua/interpreter.h"

const char *table_text(lua_State *lua, const char *key)
{
    bool present = lua_getfield(lua, -1, key) == LUA_TSTRING;
    const char *text =
        present ? text_copy(interpreter_of(lua)->arena, lua_tostring(lua, -1)) : NULL;
    lua_pop(lua, 1);
    return text;
}

Strings table_list_at(lua_State *lua, Arena *arena, int index)
{
    Strings strings = {0};
    size_t count = lua_istable(lua, index) ? lua_rawlen(lua, index) : 0;
    vec_reserve(arena, &strings, count);
    for (size_t i = 1; i <= count; i++) {
        if (lua_rawgeti(lua, index, (lua_Integer)i) == LUA_TSTRING)
            vec_push(arena, &strings, text_copy(arena, lua_tostring(lua, -1)));
        lua_pop(lua, 1);
    }
    return strings;
}

void table_push_list(lua_State *lua, Strings strings)
{
    lua_createtable(lua, (int)strings.count, 0);
    for (size_t i = 0; i < strings.count; i++) {
        lua_pushstring(lua, strings.items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

Strings table_strings(lua_State *lua, const char *key)
{
    bool present = lua_getfield(lua, -1, key) == LUA_TTABLE;
    Strings strings = present ? table_list_at(lua, interpreter_of(lua)->arena, -1) : (Strings){0};
    lua_pop(lua, 1);
    return strings;
}

bool table_flag(lua_State *lua, const char *key)
{
    lua_getfield(lua, -1, key);
    bool flag = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return flag;
}

uint64_t table_number(lua_State *lua, const char *key)
{
    lua_getfield(lua, -1, key);
    uint64_t number = (uint64_t)lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    return number;
}

Place table_place(lua_State *lua)
{
    if (!table_enter(lua, "place"))
        return NOWHERE;
    Place place = {table_text(lua, "file"), (unsigned)table_number(lua, "line")};
    lua_pop(lua, 1);
    return place;
}

int table_type(lua_State *lua, const char *key)
{
    int type = lua_getfield(lua, -1, key);
    lua_pop(lua, 1);
    return type;
}

bool table_is_false(lua_State *lua, const char *key)
{
    return table_type(lua, key) == LUA_TBOOLEAN && !table_flag(lua, key);
}

bool table_enter(lua_State *lua, const char *key)
{
    if (lua_getfield(lua, -1, key) == LUA_TTABLE)
        return true;
    lua_pop(lua, 1);
    return false;
}

Cursor table_items(lua_State *lua, const char *key)
{
    bool present = lua_getfield(lua, -1, key) == LUA_TTABLE;
    return (Cursor){lua, lua_gettop(lua), .count = present ? lua_rawlen(lua, -1) : 0};
}

bool table_next(Cursor *cursor)
{
    bool has_more = cursor->index < cursor->count;
    lua_settop(cursor->lua, has_more ? cursor->list : cursor->list - 1);
    if (has_more)
        lua_rawgeti(cursor->lua, cursor->list, (lua_Integer)++cursor->index);
    return has_more;
}
