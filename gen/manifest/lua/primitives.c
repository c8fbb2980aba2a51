#include "manifest/lua/primitives.h"

#include <inttypes.h>

#include "base/embedded.h"
#include "base/path.h"
#include "base/process.h"
#include "base/shell.h"
#include "base/size.h"
#include "base/spelling.h"
#include "base/version.h"
#include "manifest/declaration.h"
#include "manifest/layout.h"
#include "manifest/lua/probe.h"
#include "manifest/lua/table.h"

// A mistake inside an endless loop would otherwise be reported without end.
enum { MOST_REPORTS = 1000 };

static Arena *scratch(lua_State *lua)
{
    return &interpreter_of(lua)->scratch;
}

static int push_text(lua_State *lua, const char *text)
{
    lua_pushstring(lua, text);
    return 1;
}

static const char *absolute(lua_State *lua, int argument)
{
    return path_join(scratch(lua), interpreter_of(lua)->request.source_dir,
                     luaL_checkstring(lua, argument));
}

static int host_caller(lua_State *lua)
{
    Place place = interpreter_caller(lua);
    lua_createtable(lua, 0, 2);
    lua_pushstring(lua, place.file ? place.file : LAYOUT_MANIFEST);
    lua_setfield(lua, -2, "file");
    lua_pushinteger(lua, place.line);
    lua_setfield(lua, -2, "line");
    return 1;
}

static int host_report(lua_State *lua)
{
    Diags *diags = interpreter_of(lua)->diags;
    const char *word = lua_tostring(lua, 3), *text = luaL_checkstring(lua, 4),
               *help = lua_tostring(lua, 5), *note = lua_tostring(lua, 6);
    lua_pushvalue(lua, 2);
    ManifestCall at = {table_text(lua, "call"), table_text(lua, "name"), table_place(lua)};
    if (text_equal(lua_tostring(lua, 1), "error"))
        declaration_error(diags, at, word, "%s", text);
    else if (diags->list.count < MOST_REPORTS)
        declaration_warning(diags, at, word, "%s", text);
    else
        return 0;
    if (note)
        diag_note(diags, "%s", note);
    if (help)
        diag_help(diags, "%s", help);
    if (diags->errors >= MOST_REPORTS) {
        diag_error(diags, at.place, "stopping after %d errors, which is the limit", MOST_REPORTS);
        interpreter_stop(interpreter_of(lua));
    }
    return 0;
}

static int host_print(lua_State *lua)
{
    progress_print(interpreter_of(lua)->progress, luaL_checkstring(lua, 1));
    return 0;
}

static int host_log(lua_State *lua)
{
    buffer_add(&interpreter_of(lua)->probe_log, luaL_checkstring(lua, 1));
    return 0;
}

static int host_stop(lua_State *lua)
{
    interpreter_stop(interpreter_of(lua));
}

static int host_nearest(lua_State *lua)
{
    return push_text(
        lua, spelling_nearest(luaL_checkstring(lua, 1), table_list_at(lua, scratch(lua), 2)));
}

static int host_join(lua_State *lua)
{
    return push_text(lua,
                     path_join(scratch(lua), luaL_checkstring(lua, 1), luaL_checkstring(lua, 2)));
}

static int host_relative(lua_State *lua)
{
    return push_text(lua, path_relative(scratch(lua), absolute(lua, 1), absolute(lua, 2)));
}

static int host_kind(lua_State *lua)
{
    EntryKind kind = tree_kind(&interpreter_of(lua)->tree, luaL_checkstring(lua, 1));
    return push_text(lua, kind == ENTRY_FILE ? "file" : kind == ENTRY_FOLDER ? "folder" : NULL);
}

static int host_is_folder(lua_State *lua)
{
    lua_pushboolean(lua, file_is_folder(luaL_checkstring(lua, 1)));
    return 1;
}

static int host_nearest_path(lua_State *lua)
{
    return push_text(lua, tree_nearest(&interpreter_of(lua)->tree, luaL_checkstring(lua, 1)));
}

static int host_watch(lua_State *lua)
{
    interpreter_watch(interpreter_of(lua), luaL_checkstring(lua, 1));
    return 0;
}

// The text is freed at once, since the memory limit does not see it; or later, if Lua jumps out.
static int host_read(lua_State *lua)
{
    host_watch(lua);
    Arena *contents = arena_child(scratch(lua));
    size_t size;
    const char *text =
        file_read_text(contents, lua_tostring(lua, 1), &size, interpreter_of(lua)->diags);
    if (!text)
        return 0;
    lua_pushlstring(lua, text, size);
    arena_free(contents);
    return 1;
}

static int host_glob(lua_State *lua)
{
    Interpreter *interpreter = interpreter_of(lua);
    const char *folder = luaL_checkstring(lua, 1), *pattern = luaL_checkstring(lua, 2);
    Strings paths = {0};
    tree_glob(&interpreter->tree, scratch(lua), folder, pattern, &paths, interpreter->diags);
    const char *base = absolute(lua, 1);
    EACH_REF (path, paths)
        if (!path_is_absolute(pattern))
            *path = path_relative(scratch(lua), base,
                                  path_join(scratch(lua), interpreter->request.source_dir, *path));
    table_push_list(lua, paths);
    return 1;
}

static int host_getenv(lua_State *lua)
{
    Interpreter *interpreter = interpreter_of(lua);
    return push_text(lua, settings_watch(interpreter->arena, interpreter->request.settings,
                                         luaL_checkstring(lua, 1)));
}

static int host_define(lua_State *lua)
{
    Setting *define =
        settings_find(interpreter_of(lua)->request.settings->defines, luaL_checkstring(lua, 1));
    if (define)
        define->used = true;
    return push_text(lua, define ? define->value : NULL);
}

static int host_split(lua_State *lua)
{
    Strings words = {0};
    shell_split(scratch(lua), luaL_checkstring(lua, 1), &words);
    table_push_list(lua, words);
    return 1;
}

static int host_size(lua_State *lua)
{
    uint64_t bytes;
    if (size_parse(luaL_checkstring(lua, 1), &bytes))
        lua_pushinteger(lua, (lua_Integer)bytes);
    else
        lua_pushnil(lua);
    return 1;
}

// The quick way for a long list of sources, which would otherwise cost several steps of Lua each.
static int host_copy_strings(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_Integer count = (lua_Integer)lua_rawlen(lua, 1), keys = 0;
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1))
        keys++;
    if (keys != count)
        return 0;
    lua_createtable(lua, (int)count, 0);
    for (lua_Integer i = 1; i <= count; i++) {
        if (lua_rawgeti(lua, 1, i) != LUA_TSTRING)
            return 0;
        lua_rawseti(lua, -2, i);
    }
    return 1;
}

static int host_new_table(lua_State *lua)
{
    lua_createtable(lua, 0, (int)luaL_checkinteger(lua, 1));
    return 1;
}

static int host_template(lua_State *lua)
{
    const char *path = text_concat(scratch(lua), "templates/", luaL_checkstring(lua, 1));
    return push_text(lua, embedded_fill(scratch(lua), path, table_list_at(lua, scratch(lua), 2)));
}

// Ninja notices only a later date. A link that is turned to an older file gives its folder one.
static void watch_program(Interpreter *interpreter, const char *path)
{
    Arena *arena = &interpreter->scratch;
    interpreter_watch(interpreter, path);
    for (const char *target; (target = file_link_target(arena, path));) {
        const char *folder = file_real_path(arena, path_folder(arena, path));
        interpreter_watch(interpreter, folder);
        path = path_join(arena, folder, target);
    }
}

static int host_find_program(lua_State *lua)
{
    Interpreter *interpreter = interpreter_of(lua);
    Arena *arena = interpreter->arena;
    const char *name = text_copy(arena, luaL_checkstring(lua, 1)),
               *path = process_find(arena, name);
    if (path)
        watch_program(interpreter, path);
    else if (strchr(name, '/'))
        interpreter_watch(interpreter, name);
    if (!strchr(name, '/') && map_add(&interpreter->scratch, &interpreter->sought_programs, name))
        vec_push(arena, interpreter->request.programs, (Lookup){name, path});
    return push_text(lua, path);
}

// Unlike the time of its last change, this survives `cp -a` and a container's layers. A program too
// large to read on every generation has its build ID among its first bytes.
static uint64_t hash_opening(const char *path)
{
    enum { OPENING = 128 * 1024 };
    Arena mapping = {0};
    Bytes bytes = {0};
    bool has_bytes = file_map(&mapping, path, &bytes, NULL) && bytes.size;
    uint64_t hash =
        has_bytes ? text_hash(bytes.data, bytes.size < OPENING ? bytes.size : OPENING) : 0;
    arena_free(&mapping);
    return hash;
}

static int host_identify(lua_State *lua)
{
    Strings paths = table_list_at(lua, scratch(lua), 1);
    Buffer facts = {.arena = scratch(lua)};
    buffer_add(&facts, luaL_optstring(lua, 2, ""));
    EACH (path, paths) {
        const char *real = file_real_path(facts.arena, path);
        FileStamp stamp = file_stamp(path);
        interpreter_watch(interpreter_of(lua), path);
        buffer_printf(&facts, "%s %" PRId64 " %" PRIu64 " %" PRIx64 "\n",
                      real ? path_base(real) : "", stamp.modified, stamp.size, hash_opening(path));
    }
    return push_text(
        lua, text_format(facts.arena, "%016" PRIx64, text_hash(buffer_text(&facts), facts.size)));
}

static int push_answer(lua_State *lua, Answer answer)
{
    lua_pushboolean(lua, answer.succeeded);
    lua_pushstring(lua, answer.output);
    return 2;
}

static int host_run(lua_State *lua)
{
    Process process = {.command = table_list_at(lua, scratch(lua), 1),
                       .environment = table_list_at(lua, scratch(lua), 2),
                       .input = "",
                       .output = STREAM_CAPTURE,
                       .errors = STREAM_CAPTURE};
    ProcessResult result;
    if (!process_run(scratch(lua), &process, &result, interpreter_of(lua)->diags))
        return host_stop(lua);
    return push_answer(lua,
                       (Answer){result.status == 0, result.status ? result.errors : result.output});
}

static int host_probe(lua_State *lua)
{
    Interpreter *interpreter = interpreter_of(lua);
    Probe probe = {table_list_at(lua, scratch(lua), 1), lua_tostring(lua, 2), lua_tostring(lua, 3),
                   lua_tostring(lua, 4)};
    const char *cache_dir = path_join(scratch(lua), interpreter->request.build_dir, LAYOUT_CACHE);
    Answer answer;
    if (!probe_ask(scratch(lua), cache_dir, probe, &answer, interpreter->diags))
        return host_stop(lua);
    return push_answer(lua, answer);
}

static void set_settings(lua_State *lua, SettingList list)
{
    EACH (setting, list) {
        lua_pushstring(lua, settings_get(list, setting.name));
        lua_setfield(lua, -2, setting.name);
    }
}

void primitives_install(Interpreter *interpreter)
{
    static const luaL_Reg FUNCTIONS[] = {
        {"caller", host_caller},
        {"report", host_report},
        {"print", host_print},
        {"log", host_log},
        {"stop", host_stop},
        {"nearest", host_nearest},
        {"join", host_join},
        {"relative", host_relative},
        {"kind", host_kind},
        {"is_folder", host_is_folder},
        {"nearest_path", host_nearest_path},
        {"read", host_read},
        {"watch", host_watch},
        {"glob", host_glob},
        {"getenv", host_getenv},
        {"define", host_define},
        {"split", host_split},
        {"size", host_size},
        {"template", host_template},
        {"identify", host_identify},
        {"find_program", host_find_program},
        {"run", host_run},
        {"probe", host_probe},
        {"copy_strings", host_copy_strings},
        {"new_table", host_new_table},
        {NULL, NULL},
    };
    lua_State *lua = interpreter->lua;
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    luaL_newlib(lua, FUNCTIONS);

    lua_newtable(lua);
    set_settings(lua, interpreter->request.settings->general);
    set_settings(lua, interpreter->request.settings->variables);
    lua_setfield(lua, -2, "settings");
    table_push_list(lua, interpreter->request.finding_codes);
    lua_setfield(lua, -2, "finding_codes");
    lua_pushstring(lua, CLEAVE_VERSION);
    lua_setfield(lua, -2, "version");

    lua_setfield(lua, -2, "host");
    lua_pop(lua, 1);
}
