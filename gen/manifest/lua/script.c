#include "manifest/lua/script.h"

#include "manifest/layout.h"
#include "manifest/lua/primitives.h"
#include "manifest/lua/reader.h"

typedef struct {
    const char *form, *text;
} Reference;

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
    interpreter_run(&(Interpreter){.arena = arena, .diags = diags, .request = request},
                    run_manifest, &spec);
    return spec;
}

static void write_reference(Interpreter *interpreter, void *context)
{
    Reference *reference = context;
    primitives_install(interpreter);
    interpreter_push_function(interpreter, "reference", reference->form);
    lua_call(interpreter->lua, 0, 1);
    reference->text = text_copy(interpreter->arena, lua_tostring(interpreter->lua, -1));
}

const char *script_reference(Arena *arena, const char *form, Strings finding_codes, Diags *diags)
{
    Reference reference = {.form = form};
    ScriptRequest request = {.source_dir = "/",
                             .build_dir = "/",
                             .settings = &(Settings){0},
                             .finding_codes = finding_codes,
                             .inputs = &(Watches){0}};
    interpreter_run(&(Interpreter){.arena = arena, .diags = diags, .request = request},
                    write_reference, &reference);
    return reference.text;
}
