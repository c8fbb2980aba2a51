#include "check/check.h"
#include "cli/verdict.h"
#include "cli/workspace.h"

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Workspace workspace;
    if (!verdict_check_flags(invocation) || !workspace_open(invocation, &workspace))
        return STATUS_TROUBLE;
    const Model *model = workspace.model;
    Status compiled = workspace_compile(&workspace, model->images);
    if (compiled == STATUS_TROUBLE)
        return compiled;
    if (compiled != STATUS_OK && flag_given(invocation, &flag_update_baseline)) {
        diag_error(invocation->diags, NOWHERE,
                   "the baseline is unchanged: not all sources compile");
        return compiled;
    }

    const Graph *graph =
        graph_load(arena, model, model->images, GRAPH_FOR_CHECKS, invocation->diags);
    CheckOptions options = {INPUT_BUILD | INPUT_DECLARATIONS, workspace.jobs};
    if (flag_given(invocation, &flag_unused))
        options.inputs |= INPUT_UNUSED;
    Findings findings = {.arena = arena};
    if (!graph || !check_run(graph, options, &findings, invocation->diags))
        return STATUS_TROUBLE;
    if (compiled != STATUS_OK && graph->is_complete)
        findings_skip(&findings, "all checks",
                      "the build failed, so some objects may be out of date");

    size_t read = 0;
    EACH (node, graph->nodes) {
        read += node->is_read;
        bool has_gaps = !node_is_whole(node) || node->image->stale.count;
        if (has_gaps && flag_given(invocation, &flag_strict))
            compiled = STATUS_FAILED;
    }
    Status verdict = verdict_deliver(invocation, &findings,
                                     text_format(arena, "%zu image%s", read, text_plural(read)));
    return verdict > compiled ? verdict : compiled;
}

const Command command_check = {
    .name = "check",
    .summary = "Find faults at the boundaries between libraries",
    .description =
        "Compiles what has changed, links nothing but the tools that generate sources,\n"
        "and reports every finding in every image, those of the header checks included.\n"
        "Whatever could not be checked is listed as skipped.\n"
        "\n"
        "The exit status is 1 if there is an error, or under --strict a warning.\n"
        "`cleave explain CODE` says what a finding means.",
    .flags = FLAGS(VERDICT_FLAGS, &flag_unused, CMAKE_FLAGS),
    .uses_build_folder = true,
    .rank = 60,
    .run = run,
};
