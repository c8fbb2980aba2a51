#include "base/spelling.h"
#include "check/check.h"
#include "check/explain_symbol.h"
#include "cli/explain_file.h"
#include "cli/explain_target.h"
#include "cli/workspace.h"

static Status explain_nothing(const Invocation *invocation, const char *subject,
                              const char *nearest)
{
    diag_error(invocation->diags, NOWHERE, "'%s' is no source, symbol or code of this project",
               subject);
    if (!diag_suggest(invocation->diags, subject, code_names(invocation->arena)) && nearest)
        diag_help(invocation->diags, "did you mean '%s'?", nearest);
    return STATUS_TROUBLE;
}

static Status explain_in_project(Invocation *invocation, const char *subject, Buffer *out)
{
    Workspace workspace;
    if (!workspace_open(invocation, &workspace))
        return STATUS_TROUBLE;
    const Model *model = workspace.model;
    // A function may have the name of its library, so the search goes on.
    const Target *target = model_find_target(model, subject);
    if (target)
        explain_target(out, target);
    else if (explain_file(&workspace, subject, out))
        return STATUS_OK;
    Status compiled = workspace_compile(&workspace, model->images);
    const Graph *graph = compiled == STATUS_TROUBLE
                             ? NULL
                             : graph_load(invocation->arena, model, model->images, GRAPH_FOR_CHECKS,
                                          invocation->diags);
    if (!graph)
        return STATUS_TROUBLE;
    EACH (node, graph->nodes)
        if (!node_is_whole(node))
            diag_warning(invocation->diags, NOWHERE,
                         "%s was not searched in full: not all of it is compiled", node->name);
    const char *nearest = NULL;
    if (!explain_symbol(graph, subject, workspace.jobs, out, &nearest) && !target)
        return explain_nothing(invocation, subject, nearest);
    return compiled;
}

static Status run(Invocation *invocation)
{
    if (invocation->operands.count != 1)
        return command_misused(invocation, "expected one file, target, symbol or code");
    const char *subject = invocation->operands.items[0];
    Buffer out = {.arena = invocation->arena};
    Status status = STATUS_OK;
    if (code_find(subject) != CODE_COUNT) {
        code_describe(&out, code_find(subject));
    } else if (strchr(subject, '-') && !strpbrk(subject, "./:( ") &&
               spelling_nearest(subject, code_names(invocation->arena))) {
        // No symbol looks like this, so there is no need to compile the project to find that out.
        status = explain_nothing(invocation, subject, NULL);
    } else {
        status = explain_in_project(invocation, subject, &out);
    }
    command_print(&out);
    return status;
}

const Command command_explain = {
    .name = "explain",
    .operands = "FILE|TARGET|SYMBOL|CODE",
    .summary = "Say where a file went, who uses a symbol, or what a code means",
    .description =
        "For a source file, names its part and the rule that placed it there.\n"
        "\n"
        "For a target, lists its files, its export macro and its public headers. In an\n"
        "existing build these are guessed, and it says why.\n"
        "\n"
        "For a symbol, lists its declaration, each image that defines it and whether that\n"
        "exports it, and each image that uses it. The name may be mangled or not, may\n"
        "leave out scopes and parameters, and may hold `*`. The project is compiled first.\n"
        "\n"
        "For the code of a finding, such as missing-export, gives its cause, an example\n"
        "and the repair. This needs no project.",
    .uses_build_folder = true,
    .takes_any_front_end = true,
    .rank = 80,
    .run = run,
};
