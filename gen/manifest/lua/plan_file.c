#include "manifest/lua/plan_file.h"

#include "base/file.h"
#include "manifest/lua/primitives.h"
#include "manifest/lua/table.h"
#include "manifest/partition.h"

typedef struct {
    const char *file;
    Strings paths;
    PlanFile *plan;
} PlanReader;

static void read_part(Arena *arena, lua_State *lua, const PlanReader *reader)
{
    const char *name = table_text(lua, "name");
    PartSpec part = {glob_set_make(arena, table_strings(lua, "match")),
                     glob_set_make(arena, table_strings(lua, "except")),
                     .rest = table_flag(lua, "rest")};
    Strings chosen = table_strings(lua, "chosen");
    EACH (path, chosen)
        map_add(arena, &part.chosen, path);
    vec_push(arena, &reader->plan->parts, name);
    if (table_flag(lua, "lazy"))
        vec_push(arena, &reader->plan->lazy, name);
    for (size_t i = 0; i < reader->paths.count; i++) {
        PlanChoice *choice = &reader->plan->choices[i];
        ClaimKind kind = partition_claim(&part, reader->paths.items[i]).kind;
        if (kind == CLAIM_MATCH ? !choice->part || choice->is_rest
                                : kind == CLAIM_REST && !choice->part)
            *choice = (PlanChoice){name, kind == CLAIM_REST};
    }
}

static void run_plan(Interpreter *interpreter, void *context)
{
    const PlanReader *reader = context;
    lua_State *lua = interpreter->lua;
    primitives_install(interpreter);
    interpreter_push_function(interpreter, "manifest", "plan");
    lua_pushstring(lua, reader->file);
    table_push_list(lua, reader->paths);
    lua_call(lua, 2, 1);
    cpu_timer_pause(interpreter->timer);
    for (Cursor item = table_items(lua, "parts"); table_next(&item);)
        read_part(interpreter->arena, lua, reader);
}

bool plan_file_read(Arena *arena, const char *file, Strings paths, PlanFile *plan, Diags *diags)
{
    const char *folder = file_real_path(arena, ".");
    if (!folder)
        return diag_errno(diags, ".", "find the current folder");
    size_t errors = diags->errors;
    *plan = (PlanFile){.choices = NEW_ARRAY(arena, PlanChoice, paths.count)};
    // A plan reads no build folder, so it is given one that holds nothing of the user's.
    ScriptRequest request = {folder, "/dev/null", &(Settings){0}, .inputs = &(Watches){0}};
    Interpreter interpreter = {.arena = arena, .diags = diags, .request = request};
    interpreter_run(&interpreter, run_plan, &(PlanReader){file, paths, plan});
    plan->stands_alone = request.inputs->count == 1 && !request.settings->watched.count &&
                         !interpreter.tree.watched.count;
    return diags->errors == errors;
}
