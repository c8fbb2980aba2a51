// cleave step-part-names FLAG...: lists each name that `cleave split --numbered` might give a part,
// so that a build can know the files before it links.
#include "cli/plan_flags.h"
#include "manifest/lua/plan_file.h"

static const Flag flag_plan = {"--plan", "FILE", NULL, "The plan that names the parts"};

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    const char *file = flag_value(invocation, &flag_plan);
    PlanQuantities given = {0};
    PlanFile plan = {0};
    if (!plan_flags_read(invocation, &given) ||
        (file && !plan_file_read(arena, file, (Strings){0}, &plan, invocation->diags)))
        return STATUS_TROUBLE;
    Buffer out = {.arena = arena};
    EACH (name, plan.parts)
        buffer_printf(&out, "%s\n", name);
    for (unsigned i = 1; !file && i <= (given.parts ? given.parts : PLAN_MOST_PARTS); i++)
        buffer_printf(&out, "part%u\n", i);
    command_print(&out);
    return STATUS_OK;
}

const Command command_step_part_names = {
    .name = "step-part-names", .flags = FLAGS(&flag_parts, &flag_max_size, &flag_plan), .run = run};
