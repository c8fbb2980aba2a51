#include "manifest/lua/script.h"

#include "base/output.h"
#include "base/path.h"
#include "base/system.h"
#include "manifest/layout.h"
#include "manifest/lua/primitives.h"
#include "manifest/lua/reader.h"
#include "manifest/lua/table.h"

typedef struct {
    const char *form, *text;
    Rows rows;
} Manual;

static void run_manifest(Interpreter *interpreter, void *result)
{
    lua_State *lua = interpreter->lua;
    primitives_install(interpreter);
    interpreter_push_function(interpreter, "manifest", "run");
    lua_pushstring(lua, LAYOUT_MANIFEST);
    lua_call(lua, 1, 1);
    cpu_timer_pause(interpreter->timer);
    *(Spec **)result = reader_read(interpreter);
}

Spec *script_run(Arena *arena, ScriptRequest request, Diags *diags)
{
    Spec *spec = NULL;
    Interpreter interpreter = {
        .arena = arena, .diags = diags, .request = request, .probe_log = {.arena = arena}};
    interpreter_run(&interpreter, run_manifest, &spec);
    // After a failure too, since an answer may be its cause.
    if (interpreter.probe_log.size)
        output_replace(path_join(arena, request.build_dir, LAYOUT_PROBE_LOG),
                       interpreter.probe_log.data, interpreter.probe_log.size, diags);
    system_trim_memory();
    return spec;
}

static void write_manual(Interpreter *interpreter, void *context)
{
    Manual *manual = context;
    lua_State *lua = interpreter->lua;
    primitives_install(interpreter);
    interpreter_push_function(interpreter, "manual", "write");
    lua_pushstring(lua, manual->form);
    lua_newtable(lua);
    EACH (row, manual->rows) {
        table_push_list(lua, row);
        lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
    }
    lua_call(lua, 2, 1);
    manual->text = text_copy(interpreter->arena, lua_tostring(lua, -1));
}

const char *script_manual(Arena *arena, const char *form, Rows rows, Strings finding_codes,
                          Diags *diags)
{
    Manual manual = {.form = form, .rows = rows};
    ScriptRequest request = {.source_dir = "/",
                             .build_dir = "/",
                             .settings = &(Settings){0},
                             .finding_codes = finding_codes,
                             .inputs = &(Watches){0},
                             .programs = &(Lookups){0}};
    interpreter_run(&(Interpreter){.arena = arena, .diags = diags, .request = request},
                    write_manual, &manual);
    return manual.text;
}
