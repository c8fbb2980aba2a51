#include "cli/verdict.h"
#include "cli/workspace.h"

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Workspace workspace;
    if (!verdict_check_flags(invocation) || !workspace_open(invocation, &workspace))
        return STATUS_TROUBLE;
    CheckRequest request = {.inputs = INPUT_DECLARATIONS,
                            .must_compile = flag_given(invocation, &flag_update_baseline)};
    if (flag_given(invocation, &flag_unused))
        request.inputs |= INPUT_UNUSED;
    CheckResult result;
    Status compiled = workspace_check(&workspace, request, &result);
    if (compiled == STATUS_FAILED && request.must_compile)
        diag_error(invocation->diags, NOWHERE,
                   "the baseline is unchanged: not all sources compile");
    if (!result.graph)
        return compiled;
    if (compiled != STATUS_OK && result.graph->is_complete)
        findings_skip(&result.findings, "changed sources",
                      "the build failed, so some objects may be out of date");

    size_t read = 0;
    EACH (node, result.graph->nodes)
        read += node->is_read;
    Status verdict = verdict_deliver(invocation, &result.findings,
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
        "The exit status is 1 if there is an error, or under --strict a warning or a\n"
        "skipped check that should have run.\n"
        "`cleave explain CODE` says what a finding means.",
    .flags = FLAGS(VERDICT_FLAGS, &flag_unused),
    .uses_build_folder = true,
    .takes_any_front_end = true,
    .rank = 60,
    .run = run,
};
