// A tool of the build: `compile_lua FILE` prints the bytecode of one of cleave's own modules.
// Compiling them at every run took longer than all else that a small manifest needs of Lua.
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

static const char PROGRAM[] =
    "local path = ...\n"
    "local text = assert(io.open(path)):read 'a'\n"
    "assert(io.write(string.dump(assert(load(text, '=cleave/' .. path, 't')))))\n"
    "assert(io.flush())";

int main(int argc, char **argv)
{
    lua_State *lua = argc == 2 ? luaL_newstate() : NULL;
    if (!lua)
        return 2;
    luaL_openlibs(lua);
    luaL_loadstring(lua, PROGRAM);
    lua_pushstring(lua, argv[1]);
    int status = lua_pcall(lua, 1, 0, 0);
    if (status != LUA_OK)
        fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    lua_close(lua);
    return status != LUA_OK;
}
