// cleave step-survey: what build.ninja runs when a folder of the build's inputs has changed.

#include "base/output.h"
#include "cli/folder_survey.h"
#include "cli/generation.h"
#include "manifest/layout.h"

// The stamp keeps its date unless the build files change, so Ninja does not load them twice.
static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Diags *diags = invocation->diags;
    BuildFolder folder;
    if (!build_folder_open(invocation, ".", &folder))
        return STATUS_TROUBLE;
    const Model *model = generation_if_current(arena, &folder);
    bool is_done =
        model ? folder_survey(model, SURVEY_FOR_NINJA, (Watches){0}, diags)
              : generation_run(arena, &folder, diags) && output_touch(LAYOUT_SURVEYED, diags);
    return is_done ? STATUS_OK : STATUS_TROUBLE;
}

const Command command_step_survey = {.name = "step-survey", .run = run};
