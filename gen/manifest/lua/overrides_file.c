#include "manifest/lua/overrides_file.h"

#include "base/file.h"
#include "base/path.h"
#include "manifest/lua/primitives.h"
#include "manifest/lua/table.h"
#include "manifest/lua/targets.h"

typedef struct {
    const char *file, *source_dir;
    Overrides *overrides;
} OverridesReader;

static TargetOverride read_target(Arena *arena, lua_State *lua)
{
    const char *name = table_text(lua, "name");
    return (TargetOverride){.target = name,
                            .place = table_place(lua),
                            .origin = text_format(arena, "target \"%s\"", name),
                            .api = table_text(lua, "api"),
                            .sets_headers = table_type(lua, "headers") != LUA_TNIL,
                            .headers = table_strings(lua, "headers"),
                            .exclude = table_strings(lua, "exclude"),
                            .budget = targets_read_budget(lua)};
}

static void run_file(Interpreter *interpreter, void *context)
{
    const OverridesReader *reader = context;
    Arena *arena = interpreter->arena;
    lua_State *lua = interpreter->lua;
    primitives_install(interpreter);
    interpreter_push_function(interpreter, "manifest", "overrides");
    lua_pushstring(lua, reader->file);
    lua_call(lua, 1, 1);
    cpu_timer_pause(interpreter->timer);
    for (Cursor item = table_items(lua, "targets"); table_next(&item);)
        vec_push(arena, &reader->overrides->targets, read_target(arena, lua));
    for (Cursor item = table_items(lua, "suppressions"); table_next(&item);) {
        Place place = table_place(lua);
        place.file = path_shorten(reader->source_dir,
                                  path_join(arena, interpreter->request.source_dir, place.file));
        vec_push(arena, &reader->overrides->suppressions,
                 (Suppression){table_text(lua, "code"), table_text(lua, "symbol"),
                               table_text(lua, "reason"), place});
    }
}

bool overrides_file_read(Arena *arena, const char *source_dir, Strings finding_codes,
                         Overrides *overrides, Diags *diags)
{
    const char *file = path_join(arena, source_dir, OVERRIDES_FILE);
    if (!file_name_is_taken(file))
        return true;
    const char *folder = file_real_path(arena, ".");
    if (!folder)
        return diag_errno(diags, ".", "find the current folder");
    size_t errors = diags->errors;
    ScriptRequest request = {folder, "/dev/null", &(Settings){0}, finding_codes,
                             .inputs = &(Watches){0}};
    interpreter_run(&(Interpreter){.arena = arena, .diags = diags, .request = request}, run_file,
                    &(OverridesReader){path_shorten(folder, file), source_dir, overrides});
    return diags->errors == errors;
}
