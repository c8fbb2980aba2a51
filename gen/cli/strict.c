#include "cli/strict.h"

#include "check/check.h"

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
    if (!graph || !check_run(graph, (CheckOptions){INPUT_BUILD, workspace->jobs}, &findings,
                             invocation->diags))
        return STATUS_TROUBLE;
    return verdict_deliver(invocation, &findings, NULL);
}

Status strict_build(Workspace *workspace, Strings targets)
{
    bool strict = flag_given(workspace->invocation, &flag_strict);
    Status status = strict ? check_strictly(workspace) : STATUS_OK;
    return status == STATUS_OK ? workspace_build(workspace, targets) : status;
}
