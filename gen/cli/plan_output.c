#include "cli/plan_output.h"

#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "cli/guard.h"
#include "manifest/lua/plan_file.h"
#include "plan/print.h"
#include "plan/request.h"
#include "plan/update.h"

const Flag flag_plan_format = {"--format", "FORMAT", "text|json|lua|cmake",
                               "How to print the plan; by default, as the ending of -o says"};
const Flag flag_plan_output = {"-o", "FILE", NULL,
                               "Write the plan to FILE, keeping the names and settings there"};

static PlanFormat choose_format(const Invocation *invocation, const char *path)
{
    static const char *const names[] = {
        [PLAN_AS_JSON] = "json", [PLAN_AS_LUA] = "lua", [PLAN_AS_CMAKE] = "cmake"};
    const char *name = flag_value(invocation, &flag_plan_format);
    if (!name && path)
        name = text_after(path_extension(path), ".");
    for (PlanFormat format = PLAN_AS_JSON; format <= PLAN_AS_CMAKE; format++)
        if (text_equal(name, names[format]))
            return format;
    return PLAN_AS_TEXT;
}

static bool refuse(const PlanOutput *output, const char *reason)
{
    return guard_refuse(output->path, reason, output->invocation->diags);
}

static bool is_in_file(const PlanOutput *output, const Model *model, Place place)
{
    Arena *arena = output->invocation->arena;
    return place.file &&
           text_equal(file_real_path(arena, model_source_path(arena, model, place.file)),
                      file_real_path(arena, output->path));
}

// A plan that the manifest includes has been run there, where it may use the manifest's variables.
static bool take_parts_of_model(const PlanOutput *output, const Model *model, PlanRequest *request)
{
    const Target *target = model ? model_find_target(model, request->library) : NULL;
    if (!target || !vec_any(target->parts, part, is_in_file(output, model, part->place)))
        return false;
    if (target->parts.count == 1) {
        const char **homes =
            NEW_ARRAY(output->invocation->arena, const char *, request->members.count);
        for (size_t i = 0; i < request->members.count; i++)
            homes[i] = target->parts.items[0]->name;
        request_set_homes(output->invocation->arena, request, (Strings){homes, 1, 0}, homes);
    }
    return true;
}

static bool take_parts_of_file(const PlanOutput *output, PlanRequest *request)
{
    Arena *arena = output->invocation->arena;
    Strings paths = request_paths(arena, request);
    PlanFile plan;
    if (!plan_file_read(arena, output->path, paths, &plan, output->invocation->diags))
        return false;
    const char **homes = NEW_ARRAY(arena, const char *, paths.count);
    for (size_t i = 0; i < paths.count; i++)
        homes[i] = plan.choices[i].part;
    request_set_homes(arena, request, plan.parts, homes);
    vec_append(arena, &request->lazy, plan.lazy);
    return true;
}

static bool open_lua(PlanOutput *output, const char *text, const Model *model, PlanRequest *request)
{
    const LuaOutline *outline = &output->outline;
    output->outline = lua_outline(output->invocation->arena, text);
    if (outline->is_blank)
        return true;
    if (model && vec_any(model->targets, target, is_in_file(output, model, target->place)))
        return refuse(output, "it declares targets, and a plan is only a list of parts");
    if (model && vec_any(model->parts, part,
                         !text_equal(part->target->name, request->library) &&
                             is_in_file(output, model, part->place)))
        return refuse(output, "it holds the parts of another library");
    if (!outline->parts.count)
        return refuse(output, "it does not list parts by name, as a plan does");
    if (!take_parts_of_model(output, model, request) && !take_parts_of_file(output, request))
        return false;
    EACH (home, request->homes)
        if (!vec_any(outline->parts, part, text_equal(part.name, home.name)))
            return refuse(output, text_format(output->invocation->arena,
                                              "it does not list the part %s by name", home.name));
    if (vec_any(outline->parts, part, !part.is_listed))
        return refuse(output, "its parts are not all entries of a list");
    EACH (part, outline->parts)
        vec_push(output->invocation->arena, &request->taken_names, part.name);
    output->old = text;
    return true;
}

static bool open_cmake(PlanOutput *output, const char *text, PlanRequest *request)
{
    Arena *arena = output->invocation->arena;
    const char **homes = NEW_ARRAY(arena, const char *, request->members.count);
    Strings parts = plan_read_cmake(arena, text, request, homes);
    if (!parts.count)
        return !text[strspn(text, " \t\r\n")] ||
               refuse(output, "it holds no plan for this library");
    request_set_homes(arena, request, parts, homes);
    output->old = text;
    return true;
}

bool plan_output_open(PlanOutput *output, const Invocation *invocation, const Model *model,
                      PlanRequest *request)
{
    Arena *arena = invocation->arena;
    const char *path = flag_value(invocation, &flag_plan_output);
    *output = (PlanOutput){invocation, choose_format(invocation, path), .path = path};
    if (!path || !file_exists(path) || file_is_special(path))
        return true;
    // A plan is one of the project's inputs, so these two formats are judged by what the file says.
    bool is_script = output->format == PLAN_AS_LUA || output->format == PLAN_AS_CMAKE;
    if (!guard_output(arena, is_script ? NULL : model, path, invocation->diags))
        return false;
    if (!is_script)
        return !strings_contain(STRINGS(".lua", ".cmake"), path_extension(path)) ||
               refuse(output, "it is a script, and --format asks for something else");
    const char *text = file_read_text(arena, path, NULL, invocation->diags);
    if (!text || !(output->format == PLAN_AS_LUA ? open_lua(output, text, model, request)
                                                 : open_cmake(output, text, request)))
        return false;
    request->keeps_homes = output->old != NULL;
    return true;
}

static void write_lua(Buffer *out, const PlanOutput *output, const PlanRequest *request,
                      const Plan *plan)
{
    const LuaOutline *outline = &output->outline;
    if (!output->old) {
        EACH (comment, outline->comments)
            buffer_printf(out, "%.*s\n", (int)(comment.end - comment.start),
                          outline->text + comment.start);
        plan_print_lua(out, request, plan);
        return;
    }
    Strings commented = plan_update_lua(out, outline, request, plan);
    EACH (name, commented)
        diag_warning(output->invocation->diags, IN_FILE(output->path),
                     "the part %s is gone; its settings stay as a comment", name);
}

static void write_plan(Buffer *out, const PlanOutput *output, const PlanRequest *request,
                       const Alternatives *found)
{
    if (output->format == PLAN_AS_TEXT)
        plan_print_text(out, request, found);
    else if (output->format == PLAN_AS_JSON)
        plan_print_json(out, request, found);
    else if (output->format == PLAN_AS_LUA)
        write_lua(out, output, request, &found->plan);
    else
        plan_update_cmake(out, output->old, request, &found->plan);
}

bool plan_output_write(const PlanOutput *output, const PlanRequest *request,
                       const Alternatives *found)
{
    Arena *arena = output->invocation->arena;
    const Plan *plan = &found->plan;
    bool fits = plan->outcome == PLAN_FITS;
    if (!fits && (output->path || output->format != PLAN_AS_JSON))
        return true;
    Buffer out = {.arena = arena}, summary = {.arena = arena};
    write_plan(&out, output, request, found);
    if (!output->path)
        command_print(&out);
    else if (!(output->old ? output_replace_precious : output_save)(
                 output->path, out.data, out.size, output->invocation->diags))
        return false;
    if (!fits || (output->format == PLAN_AS_TEXT && !output->path))
        return true;
    if (output->path || (plan->parts.count == 1 && !request->part_count))
        buffer_printf(&summary, "%s\n", plan_headline(arena, request, plan));
    plan_print_remarks(&summary, request, found);
    fputs(buffer_text(&summary), stderr);
    return true;
}
