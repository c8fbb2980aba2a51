#include "base/system.h"
#include "cli/verdict.h"
#include "cli/workspace.h"
#include "manifest/tool.h"

static const Image *find_program(const Model *model, const char *name, Diags *diags)
{
    Strings programs = {0};
    EACH (image, model->images) {
        if (image->kind != KIND_EXECUTABLE)
            continue;
        if (text_equal(image->name, name))
            return image;
        vec_push(diags->arena, &programs, image->name);
    }
    diag_error(diags, NOWHERE,
               model_find_target(model, name) ? "'%s' is not an executable"
                                              : "unknown executable '%s'",
               name);
    if (!diag_suggest(diags, name, programs) && programs.count)
        diag_help(diags, "the executables are: %s", strings_join(diags->arena, programs, ", "));
    return NULL;
}

static Status run(Invocation *invocation)
{
    Strings operands = invocation->operands;
    if (!operands.count)
        return command_misused(invocation, "name the executable to run");
    Workspace workspace;
    if (!workspace_open(invocation, &workspace))
        return STATUS_TROUBLE;
    const Image *program = find_program(workspace.model, operands.items[0], invocation->diags);
    Status status = program ? workspace_build(&workspace, (Strings){0}) : STATUS_TROUBLE;
    if (status != STATUS_OK)
        return status;

    lock_release(&workspace.folder.lock);
    Process process = {
        tool_command(invocation->arena, workspace.model, program, vec_from(operands, 1)),
        .environment = workspace.model->platform.runner_environment, .is_supervised = true};
    // Ctrl-C is the program's to answer.
    system_survive_interrupts();
    ProcessResult result;
    return process_run(invocation->arena, &process, &result, invocation->diags)
               ? (Status)result.status
               : STATUS_TROUBLE;
}

const Command command_run = {
    .name = "run",
    .operands = "TARGET [-- ARG...]",
    .summary = "Build everything, then run an executable",
    .description =
        "Builds everything, then runs the executable in the current folder, through wine\n"
        "or qemu if the toolchain needs that. Exits as the program does. Standard output\n"
        "is the program's alone.",
    .flags = FLAGS(&flag_strict),
    .uses_build_folder = true,
    .rank = 40,
    .run = run,
};
