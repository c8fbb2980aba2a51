// Passing a limit sets a hook, which stops the manifest at its next instruction and so knows the
// line. Where hooks do not reach (a long pattern match, a finalizer, a coroutine), a second
// warning stops it directly. Nothing is counted on the way, so the limits cost no speed.
#include "manifest/lua/interpreter.h"

#include <lualib.h>

#include "base/embedded.h"
#include "manifest/layout.h"

enum { TIME_LIMIT_SECONDS = 10, MEMORY_LIMIT_MIB = 1024 };
// Most of what a manifest allocates stays in use, so frequent collection would find little.
enum { COLLECTOR_PAUSE_PERCENT = 400 };
enum { NO_OVERRUN, TIME_OVERRUN, MEMORY_OVERRUN };

static const size_t MEMORY_LIMIT = (size_t)MEMORY_LIMIT_MIB << 20;
static const size_t MEMORY_GRACE = (size_t)128 << 20;

typedef struct {
    void (*body)(Interpreter *, void *);
    void *context;
} ProtectedCall;

Interpreter *interpreter_of(lua_State *lua)
{
    return *(Interpreter **)lua_getextraspace(lua);
}

void interpreter_stop(Interpreter *interpreter)
{
    siglongjmp(interpreter->exit_point, 1);
}

// Only the user's files are loaded under names that start with `@`.
Place interpreter_caller(lua_State *lua)
{
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++)
        if (lua_getinfo(lua, "Sl", &frame) && frame.source[0] == '@' && frame.currentline > 0)
            return (Place){frame.source + 1, (unsigned)frame.currentline};
    return NOWHERE;
}

static void stop_from_hook(lua_State *lua, lua_Debug *frame)
{
    (void)frame;
    interpreter_stop(interpreter_of(lua));
}

static void begin_stopping(Interpreter *interpreter, int overrun)
{
    interpreter->overrun = overrun;
    lua_sethook(interpreter->lua, stop_from_hook, LUA_MASKCOUNT, 1);
}

static void on_timer(void *context)
{
    Interpreter *interpreter = context;
    if (interpreter->overrun)
        interpreter_stop(interpreter);
    begin_stopping(interpreter, TIME_OVERRUN);
}

static void *allocate(void *context, void *data, size_t old_size, size_t size)
{
    Interpreter *interpreter = context;
    size_t others = interpreter->allocated - (data ? old_size : 0);
    if (size > MEMORY_LIMIT || others + size > MEMORY_LIMIT) {
        begin_stopping(interpreter, MEMORY_OVERRUN);
        if (size > MEMORY_LIMIT || others + size > MEMORY_LIMIT + MEMORY_GRACE)
            interpreter_stop(interpreter);
    }
    void *resized = heap_resize(&interpreter->heap, data, old_size, size);
    if (resized || !size)
        interpreter->allocated = others + size;
    return resized;
}

static int find_embedded_module(lua_State *lua)
{
    const char *stem = luaL_gsub(lua, luaL_checkstring(lua, 1), ".", "/");
    const Embedded *file = embedded_find(lua_pushfstring(lua, "lua/%s.luac", stem));
    if (!file)
        return 0;
    if (luaL_loadbufferx(lua, file->text, file->size, file->path, "b") != LUA_OK)
        return lua_error(lua);
    return 1;
}

static int enter(lua_State *lua)
{
    const ProtectedCall *entry = lua_touserdata(lua, 1);
    lua_gc(lua, LUA_GCINC, COLLECTOR_PAUSE_PERCENT, 0, 0);
    luaL_openlibs(lua);
    lua_getglobal(lua, "package");
    lua_createtable(lua, 1, 0);
    lua_pushcfunction(lua, find_embedded_module);
    lua_rawseti(lua, -2, 1);
    lua_setfield(lua, -2, "searchers");
    entry->body(interpreter_of(lua), entry->context);
    return 0;
}

static void report_overrun(const Interpreter *interpreter)
{
    Place place = interpreter_caller(interpreter->lua);
    if (!place.file)
        place = IN_FILE(LAYOUT_MANIFEST);
    if (interpreter->overrun == TIME_OVERRUN)
        diag_error(interpreter->diags, place,
                   "the manifest ran past its time limit, %d seconds of processor time",
                   TIME_LIMIT_SECONDS);
    else
        diag_error(interpreter->diags, place, "the manifest ran past its memory limit, %d MiB",
                   MEMORY_LIMIT_MIB);
    diag_help(interpreter->diags, "look for a loop or a recursion that never ends");
}

static void call_protected(Interpreter *interpreter, ProtectedCall entry)
{
    if (sigsetjmp(interpreter->exit_point, 1)) {
        if (interpreter->overrun)
            report_overrun(interpreter);
        return;
    }
    lua_pushcfunction(interpreter->lua, enter);
    lua_pushlightuserdata(interpreter->lua, &entry);
    if (lua_pcall(interpreter->lua, 1, 0, 0) != LUA_OK)
        diag_error(interpreter->diags, IN_FILE(LAYOUT_MANIFEST), "%s",
                   lua_isstring(interpreter->lua, -1) ? lua_tostring(interpreter->lua, -1)
                                                      : "the manifest failed");
}

static void call_timed(Interpreter *interpreter, ProtectedCall entry)
{
    interpreter->timer =
        cpu_timer_start(&interpreter->scratch, TIME_LIMIT_SECONDS, on_timer, interpreter);
    if (!interpreter->timer) {
        diag_errno(interpreter->diags, LAYOUT_MANIFEST, "set a time limit");
        return;
    }
    call_protected(interpreter, entry);
    cpu_timer_finish(interpreter->timer);
}

void interpreter_run(Interpreter *interpreter, void (*body)(Interpreter *, void *), void *context)
{
    interpreter->tree = (Tree){.arena = &interpreter->scratch, .barrier = LAYOUT_PRIVATE};
    interpreter->lua = lua_newstate(allocate, interpreter);
    if (interpreter->lua) {
        *(Interpreter **)lua_getextraspace(interpreter->lua) = interpreter;
        interpreter->progress = progress_start("Reading " LAYOUT_MANIFEST);
        call_timed(interpreter, (ProtectedCall){body, context});
        progress_finish(interpreter->progress);
    } else {
        diag_error(interpreter->diags, NOWHERE, "cannot start Lua: out of memory");
    }
    EACH (folder, interpreter->tree.watched)
        vec_push(
            interpreter->arena, interpreter->request.inputs,
            (Watch){text_copy(interpreter->arena, folder.path), folder.stamp, .is_listing = true});
    heap_release(&interpreter->heap);
    arena_free(&interpreter->scratch);
}

void interpreter_push_function(Interpreter *interpreter, const char *module, const char *name)
{
    lua_State *lua = interpreter->lua;
    lua_getglobal(lua, "require");
    lua_pushstring(lua, module);
    lua_call(lua, 1, 1);
    lua_getfield(lua, -1, name);
    lua_remove(lua, -2);
}

void interpreter_watch(Interpreter *interpreter, const char *path)
{
    path = text_copy(interpreter->arena, path);
    if (map_add(&interpreter->scratch, &interpreter->watched_files, path))
        vec_push(interpreter->arena, interpreter->request.inputs,
                 (Watch){path, .stamp = file_stamp(path)});
}
