#include "cli/verdict.h"
#include "cli/workspace.h"

static Status run(Invocation *invocation)
{
    Workspace workspace;
    if (!workspace_open(invocation, &workspace))
        return STATUS_TROUBLE;
    workspace.shows_progress_on_output = true;
    return workspace_build(&workspace, invocation->operands);
}

const Command command_build = {
    .name = "build",
    .operands = "[TARGET...]",
    .summary = "Build everything, or the named targets",
    .description =
        "Generates if anything has changed, then runs Ninja. The objects are checked before\n"
        "anything is linked, and every fault is reported at once.\n\n"
        "With targets or parts named, only what they need is compiled and checked.\n"
        "--strict checks the whole project, and links nothing if there is a warning.",
    .flags = FLAGS(&flag_strict),
    .uses_build_folder = true,
    .rank = 30,
    .run = run,
};
