#include "cli/workspace.h"

#include <limits.h>

#include "base/file.h"
#include "manifest/layout.h"
#include "model/store.h"

static bool start(Invocation *invocation, Workspace *workspace)
{
    uint64_t jobs = 0;
    if (!flag_number(invocation, &flag_jobs, &jobs))
        return false;
    *workspace = (Workspace){.invocation = invocation,
                             .jobs = jobs < INT_MAX ? (unsigned)jobs : INT_MAX,
                             .front_end = front_end_chosen(invocation)};
    return front_end_check_flags(invocation);
}

bool workspace_open(Invocation *invocation, Workspace *workspace)
{
    if (!start(invocation, workspace))
        return false;
    workspace->model = workspace->front_end->load(workspace);
    return workspace->model != NULL;
}

Spec *workspace_generate(Invocation *invocation, Workspace *workspace)
{
    return start(invocation, workspace) ? workspace_load_spec(workspace) : NULL;
}

bool workspace_open_for_step(Invocation *invocation, Workspace *workspace)
{
    Model *model = store_read(invocation->arena, LAYOUT_MODEL);
    *workspace = (Workspace){.invocation = invocation,
                             .front_end = front_end_chosen(invocation),
                             .model = model,
                             .is_step = true};
    if (model && text_equal(model->build_dir, file_real_path(invocation->arena, ".")))
        return true;
    diag_error(invocation->diags, IN_FILE(LAYOUT_MODEL),
               model ? "this build folder is a copy of another"
                     : "this file is missing, damaged or from another cleave");
    diag_help(invocation->diags, "run `cleave gen`");
    return false;
}

Status workspace_refresh(Workspace *workspace, Images images)
{
    const FrontEnd *front_end = workspace->front_end;
    return front_end->refresh && !workspace->is_step ? front_end->refresh(workspace, images)
                                                     : STATUS_OK;
}

// One stale header can touch every target.
static void warn_of_gaps(Arena *arena, Images images, Diags *diags)
{
    enum { MOST_NAMED = 3 };
    size_t count = 0;
    EACH (image, images) {
        const char *gaps = image_describe_gaps(arena, image);
        if (gaps && ++count <= MOST_NAMED)
            diag_warning(diags, NOWHERE, "%s", gaps);
    }
    if (count > MOST_NAMED)
        diag_note(diags, "and the like for %zu more target%s", count - MOST_NAMED,
                  text_plural(count - MOST_NAMED));
}

Status workspace_compile(Workspace *workspace, Images images)
{
    EACH (sentence, workspace->model->skipped)
        diag_warning(workspace->invocation->diags, NOWHERE, "%s", sentence);
    warn_of_gaps(workspace->invocation->arena, images, workspace->invocation->diags);
    return workspace_refresh(workspace, images);
}

Status workspace_check(Workspace *workspace, CheckRequest request, CheckResult *result)
{
    Arena *arena = workspace->invocation->arena;
    Diags *diags = workspace->invocation->diags;
    Images images = request.images.count ? request.images : workspace->model->images;
    *result = (CheckResult){
        .findings = {.arena = arena, .word_repair = workspace->front_end->word_repair}};
    Status compiled = request.is_quiet ? workspace_refresh(workspace, images)
                                       : workspace_compile(workspace, images);
    if (compiled == STATUS_TROUBLE || (compiled != STATUS_OK && request.must_compile))
        return compiled;
    if (compiled != STATUS_OK)
        result->findings.failure = "not all sources compile";
    GraphOptions reading = GRAPH_FOR_CHECKS;
    reading.skip_unbuilt = !workspace->is_step;
    const Graph *graph = graph_load(arena, workspace->model, images, reading, diags);
    CheckOptions options = {INPUT_BUILD | request.inputs, workspace->jobs};
    if (!graph || !check_run(graph, options, &result->findings, diags))
        return STATUS_TROUBLE;
    result->graph = graph;
    return compiled;
}
