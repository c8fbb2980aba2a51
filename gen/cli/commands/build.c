#include "check/check.h"
#include "cli/verdict.h"
#include "cli/workspace.h"

// Ninja's own check lets warnings through, so this one comes first.
static Status check_strictly(Workspace *workspace)
{
    Invocation *invocation = workspace->invocation;
    Model *model = workspace->model;
    Status status = workspace_compile(workspace, model->images);
    if (status != STATUS_OK)
        return status;
    const Graph *graph =
        graph_load(invocation->arena, model, model->images, GRAPH_FOR_CHECKS, invocation->diags);
    Findings findings = {.arena = invocation->arena};
    if (!graph ||
        !check_run(graph, (CheckOptions){.jobs = workspace->jobs}, &findings, invocation->diags))
        return STATUS_TROUBLE;
    return verdict_deliver(invocation, &findings, NULL);
}

static Status run(Invocation *invocation)
{
    Workspace workspace;
    if (!workspace_open(invocation, &workspace))
        return STATUS_TROUBLE;
    workspace.shows_progress_on_output = true;
    Status status = flag_given(invocation, &flag_strict) ? check_strictly(&workspace) : STATUS_OK;
    return status == STATUS_OK ? workspace_build(&workspace, invocation->operands) : status;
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
